import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { fenceUntrusted, UNTRUSTED_RULE } from '#core';
import manifest from '#package' with { type: 'json' };
import { CliError, toCliError } from '../../cli-error.js';
import type { CommandResult, Context } from '../../context.js';
import { Output } from '../../output/output.js';
import { Server } from '../../server/server.js';
import { type Tool, TOOLS } from './mcp-tools.js';

const INSTRUCTIONS = `Rookery keeps the results of an AI agent's tests, and gates commits on them. When the gate blocks a commit, begin with why_blocked, then read a failing trial with get_trial. ${UNTRUSTED_RULE}`;

/** Standard output belongs to the protocol. */
class ErrorOutput extends Output {
  constructor() {
    super(false);
  }

  override say(text = ''): void {
    this.complain('rookery', text);
  }
}

/** The process then lives until its input ends. */
export function serveMcp(context: Context): CommandResult {
  if (context.options.json) {
    throw new CliError('usage', '`mcp` writes nothing but MCP.', 'Leave out --json.');
  }
  const out = new ErrorOutput();
  serveStdio(() => createServer({ ...context, out }), {
    onerror: ({ message }) => out.say(message),
  });
  return { ok: true };
}

function createServer(context: Context): McpServer {
  const identity = { name: 'rookery', version: manifest.version };
  const server = new McpServer(identity, { instructions: INSTRUCTIONS });
  const annotations = { readOnlyHint: true, idempotentHint: true, openWorldHint: false };
  for (const [name, tool] of Object.entries(TOOLS)) {
    const { title, description, input: inputSchema } = tool;
    server.registerTool(name, { title, description, inputSchema, annotations }, (input) =>
      call(tool, context, input),
    );
  }
  return server;
}

async function call(
  tool: Tool,
  context: Context,
  input: Parameters<Tool['answer']>[0],
): Promise<CallToolResult> {
  const { project = context.options.project, agent = context.options.entity } = input;
  const asked = { ...context, options: { project, entity: agent } };
  try {
    // For each call, so that a sign-in since the start counts. A client would not wait for long.
    const server = Server.connect(asked, { retries: 1 });
    const answer = await tool.answer(input, asked, server);
    return { content: [{ type: 'text', text: `${UNTRUSTED_RULE}\n\n${answer}` }] };
  } catch (error) {
    // A message may quote a name from an upload.
    const { code, message, remedy } = toCliError(error);
    const text = `The call failed.\n${fenceUntrusted([{ code, message, remedy }])}`;
    return { isError: true, content: [{ type: 'text', text }] };
  }
}
