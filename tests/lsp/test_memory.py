import asyncio
import gc
import io
import weakref

from lsprotocol import types

from nightledger.lsp.core import LedgerServer


async def test_the_answers_of_earlier_commands_are_not_kept():
    class Answer(dict):
        pass

    server, output, answers = LedgerServer(), io.BytesIO(), []
    server.protocol.set_writer(output)

    @server.command("ask")
    async def ask():
        answer = Answer(said="yes")
        answers.append(weakref.ref(answer))
        return answer

    for number in (1, 2):
        params = types.ExecuteCommandParams("ask")
        server.protocol.handle_message(types.ExecuteCommandRequest(number, params))
        while output.getvalue().count(b"yes") < number:
            await asyncio.sleep(0)

    gc.collect()
    assert answers[0]() is None
