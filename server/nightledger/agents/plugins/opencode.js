export const Nightledger = async ({ client, directory }) => {
  const parents = new Map();
  const turns = new Map();
  const openCalls = new Set();

  const warn = (message) =>
    Promise.allSettled([
      client.tui.showToast({ body: { message, variant: "warning" } }),
      client.app.log({ body: { service: "nightledger", level: "warn", message } }),
    ]);

  // A subagent has a session of its own, and its calls belong to the one that started it.
  const tell = (name, session, fields) => {
    let top = session;
    while (parents.has(top)) top = parents.get(top);
    if (top !== session && !name.endsWith("ToolUse")) return {};
    const who = { session_id: top, agent_id: top === session ? undefined : session };
    return send(directory, name, { ...who, model: turns.get(top)?.model, ...fields }, warn);
  };

  const endCall = (session, id, fields) => {
    if (openCalls.delete(id)) tell("PostToolUse", session, { tool_use_id: id, ...fields });
  };

  // The nudge is a further prompt, and `opencode run` exits without answering one.
  const staysOn = !process.argv.includes("run");

  const endTurn = (session, mayGoOn) => {
    const turn = turns.get(session);
    if (!turn?.isOpen) return;
    const ended = { last_assistant_message: turn.said, failure: turn.failure };
    const { refusal } = tell("Stop", session, { ...ended, can_go_on: mayGoOn && !turn.wasCut });
    turn.isOpen = Boolean(refusal);
    if (!refusal) return;
    const body = { ...turn.chosen, parts: [{ type: "text", text: refusal }] };
    const request = { path: { id: session }, body, throwOnError: true };
    client.session.promptAsync(request).catch(() => endTurn(session, false));
  };

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const prompt = parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
      const model = message.model?.modelID;
      const { refusal } = tell("UserPromptSubmit", sessionID, { prompt, model });
      if (refusal) throw new Error(refusal);
      const chosen = { agent: message.agent, model: message.model };
      turns.set(sessionID, { model, chosen, isOpen: true });
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const reply = tell("PreToolUse", sessionID, call);
      if (reply.refusal) throw new Error(reply.refusal);
      Object.assign(args, reply.arguments);
      openCalls.add(callID);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const ended = tool === "bash" ? { output: result.output, exit: result.metadata?.exit } : {};
      endCall(sessionID, callID, { tool_name: tool, tool_input: args, tool_response: ended });
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      if (turns.has(sessionID)) turns.get(sessionID).said = text;
    },
    event: async ({ event: { type, properties } }) => {
      const { info, part, error, sessionID } = properties ?? {};
      if (type === "session.created") {
        if (info.parentID) parents.set(info.id, info.parentID);
        tell("SessionStart", info.id, {});
      } else if (part?.type === "tool" && part.state.status === "error") {
        const call = { tool_name: part.tool, tool_input: part.state.input };
        endCall(part.sessionID, part.callID, { ...call, error: part.state.error });
      } else if (type === "session.error" && turns.has(sessionID)) {
        turns.get(sessionID).wasCut = true;
        if (error?.name !== "MessageAbortedError") turns.get(sessionID).failure = error?.name;
      } else if (type === "session.idle") {
        endTurn(sessionID, staysOn);
      }
    },
    dispose: async () => {
      for (const session of turns.keys()) {
        endTurn(session, false);
        tell("SessionEnd", session, {});
      }
    },
  };
};
