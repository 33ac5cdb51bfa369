// OpenClaw may load this file several times in one process.
const sessions = (globalThis[Symbol.for("nightledger.sessions")] ??= new Map());

export default {
  id: "nightledger",
  name: "Nightledger",
  register(api) {
    const warn = (message) => api.logger.warn(message);

    // Only the start of a run names the workspace.
    const tell = (name, context, fields) => {
      const session = sessions.get(context.sessionId);
      if (!session) return {};
      const common = { session_id: context.sessionId, model: session.model };
      return send(session.folder, name, { ...common, ...fields }, warn);
    };

    const call = (event) => ({
      tool_name: event.toolKind ?? event.toolName,
      tool_input: event.params,
      tool_use_id: event.toolCallId,
    });

    api.on("before_agent_run", ({ prompt }, context) => {
      const isNew = !sessions.has(context.sessionId);
      const folder = context.workspaceDir ?? process.cwd();
      sessions.set(context.sessionId, { folder, model: context.modelId, open: new Map() });
      if (isNew) tell("SessionStart", context, {});
      const { refusal } = tell("UserPromptSubmit", context, { prompt });
      return refusal ? { outcome: "block", reason: refusal, message: refusal } : { outcome: "pass" };
    });

    api.on("before_tool_call", (event, context) => {
      const reply = tell("PreToolUse", context, call(event));
      if (reply.refusal) return { block: true, blockReason: reply.refusal };
      sessions.get(context.sessionId)?.open.set(event.toolCallId, call(event).tool_name);
      return reply.arguments ? { params: reply.arguments } : undefined;
    });

    api.on("after_tool_call", (event, context) => {
      const open = sessions.get(context.sessionId)?.open;
      const name = open?.get(event.toolCallId);
      if (!open?.delete(event.toolCallId)) return;
      const ended = { tool_response: event.result?.details, error: event.error };
      tell("PostToolUse", context, { ...call(event), ...ended, tool_name: name });
    });

    api.on("before_agent_finalize", (event, context) => {
      tell("Stop", context, { last_assistant_message: event.lastAssistantMessage });
      const session = sessions.get(context.sessionId);
      if (session) session.hasEnded = true;
    });

    api.on("agent_end", ({ error }, context) => {
      if (sessions.get(context.sessionId)?.hasEnded) return;
      tell("Stop", context, { failure: error });
    });

    api.on("session_end", (_, context) => {
      tell("SessionEnd", context, {});
      sessions.delete(context.sessionId);
    });
  },
};
