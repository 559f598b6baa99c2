import { type AnswerFields, WHOLE_ANSWER } from './answer-fields.js';
import { type Call, Code, type CommandCall, type HttpCall } from './call.js';
import { listValues } from './paths.js';
import { toSource } from './to-source.js';

export interface HookPlan {
  call: Call;
  /** Who makes up the handle of a new conversation. */
  handleFrom: 'hook' | 'agent';
  hasHistory: boolean;
  /** Null for the first try, which prints the agent's answer for its fields to be found. */
  fields: AnswerFields | null;
}

// Not JSON.rawJSON: on Node 20 it garbles the output once any text has a character beyond Latin-1.
const EXACT_NUMBERS = `// JavaScript would round a long id. Such a number is carried as marked text, and written as it came.
const EXACT = randomUUID();
const toJson = (value) => JSON.stringify(value).replace(RegExp(\`"\${EXACT}(.+?)"\`, 'g'), '$1');`;

const READ_EVENTS = String.raw`// From Node 21 on, JSON.parse gives a number's source without this.
if (!JSON.rawJSON) setFlagsFromString('--harmony-json-parse-with-source');

// An answer is one JSON value, or a stream of them. Other text becomes { text }.
const events = readEvents(answer.replace(/\r\n?/g, '\n'));

function readEvents(all) {
  if (!/^data:/m.test(all) || !/^\s*(data|event|id|retry)?:/.test(all)) {
    const lines = all.split('\n').filter((line) => line.startsWith('{'));
    return parse(all).isText && lines.length > 0 ? lines.map(parse) : [parse(all)];
  }
  return all.split('\n\n').flatMap((block) => {
    const data = block.match(/(?<=^data:).*/gm)?.map((line) => line.replace(/^ /, ''));
    const event = /^event: ?(.*)/m.exec(block)?.[1];
    return data && data[0] !== '[DONE]' ? { event, ...parse(data.join('\n')) } : [];
  });
}

function parse(json) {
  try {
    const value = JSON.parse(json, (key, value, { source } = {}) =>
      typeof value === 'number' && source && source !== String(value) ? EXACT + source : value,
    );
    if (typeof value === 'string') return { text: value, isText: true };
    if (/^\s*[[{]/.test(json)) return value;
  } catch {}
  return { text: json, isText: true };
}`;

const PICK = `// The values at a path such as 'choices.*.text'. 'token:text' reads only events of that type.
function pick(field) {
  const [path, type] = field.split(':').reverse();
  let values = events.filter((event) => !type || (event.type ?? event.event) === type);
  for (const key of path.split('.').filter(Boolean)) {
    const step = (value) => (key === '*' ? value : [key === '-1' ? value.at?.(-1) : value[key]]);
    values = values.flatMap(step).filter((value) => value !== null && value !== undefined);
  }
  return values;
}`;

const CHECK_STREAM = `const failure = events.length > 1 && events.find((e) => e.error || (e.type ?? e.event) === 'error');
if (failure) throw new Error(\`The stream broke off: \${JSON.stringify(failure)}\`);`;

const READ_HISTORY = `// The agent keeps no conversation, so it is sent the earlier turns.
const history = \`\${env.ROOK_STATE_DIR}/history-\${encodeURIComponent(env.ROOK_SESSION)}.json\`;
const messages = env.ROOK_TURN === '1' ? [] : JSON.parse(readFileSync(history, 'utf8'));
messages.push({ role: 'user', content: goal });`;

const WRITE_HISTORY = `writeFileSync(history, JSON.stringify([...messages, { role: 'assistant', content: reply }]));`;

const TO_CALL = `const toCall = (call) => ({
  ...call,
  name: call.name ?? call.tool ?? call.tool_name ?? call.toolName ?? call.function?.name,
  arguments: call.arguments ?? call.args ?? call.input ?? call.parameters ?? call.function?.arguments,
});`;

/** The `execute` hook, as one script that needs nothing but Node. */
export function hookSource({ call, handleFrom, hasHistory, fields }: HookPlan): string {
  const isWhole = fields?.reply === WHOLE_ANSWER;
  const head = [
    '// Sends one turn to the agent and prints its reply. Change it as the agent changes.',
    call.kind === 'command' && "import { spawnSync } from 'node:child_process';",
    "import { randomUUID } from 'node:crypto';",
    hasHistory && "import { readFileSync, writeFileSync } from 'node:fs';",
    "import { text } from 'node:stream/consumers';",
    !isWhole && "import { setFlagsFromString } from 'node:v8';",
  ];
  const inputs = [
    '// For a key, list its variable under `env` in the profile: its value is then masked.',
    'const { env } = process;',
    'const goal = await text(process.stdin);',
    `const conversation = env.ROOK_CONVERSATION${handleFrom === 'hook' ? ' ?? randomUUID()' : ''};`,
  ];
  const sections = [
    lines(head),
    lines(inputs),
    EXACT_NUMBERS,
    hasHistory && READ_HISTORY,
    call.kind === 'http' ? sendRequest(call) : runCommand(call),
    !isWhole && READ_EVENTS,
    !isWhole && fields && PICK,
    fields
      ? printReply(fields, hasHistory)
      : 'console.log(toJson({ agent_reply: answer, events }));',
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function sendRequest({ method, headers, query, encoding, body }: HttpCall): string {
  const hasQuery = Object.keys(query).length > 0;
  const hasHandleHeader = listValues(headers).some(({ value }) => isBare(value, 'conversation'));
  const needsFilter = hasQuery || encoding === 'form' || hasHandleHeader;
  const encoded = {
    json: `toJson(${toSource(body, '  ')})`,
    form: `new URLSearchParams(given(${toSource(body, '  ')}))`,
  };
  const headerSource = toSource(headers, '  ');
  return lines([
    needsFilter &&
      'const given = (fields) => Object.entries(fields).filter(([, value]) => value !== undefined);',
    'const url = new URL(env.ROOKERY_TARGET);',
    hasQuery && `url.search = new URLSearchParams(given(${toSource(query)}));`,
    'const response = await fetch(url, {',
    `  method: ${toSource(method)},`,
    `  headers: ${hasHandleHeader ? `given(${headerSource})` : headerSource},`,
    encoding && `  body: ${encoded[encoding]},`,
    "  redirect: 'manual',",
    '}).catch((error) => {',
    '  throw new Error(`${env.ROOKERY_TARGET} did not answer: ${error.cause?.code ?? error.message}`);',
    '});',
    'const answer = await response.text();',
    'if (!response.ok) throw new Error(`The agent answered ${response.status}. ${answer}`);',
  ]);
}

function runCommand({ argv: [program, ...args], env, cwd }: CommandCall): string {
  const takesArgument = args.some(
    (arg) => arg instanceof Code && /(^|\+ )goal( \+|$)/.test(arg.source),
  );
  const safeArgs = args.map((arg) => (isBare(arg, 'goal') ? new Code('argument') : arg));
  const options = {
    input: takesArgument ? '' : new Code('goal'),
    encoding: 'utf8',
    stdio: ['pipe', 'pipe', 'inherit'],
    ...(cwd !== '' && { cwd }),
    ...(Object.keys(env).length > 0 && { env: new Code(`Object.assign(env, ${toSource(env)})`) }),
  };
  return lines([
    args.some((arg) => isBare(arg, 'goal')) &&
      "// A space keeps a message from being read as an option.\nconst argument = goal.replace(/^-/, ' -');",
    `const ran = spawnSync(${toSource(program)}, ${toSource(safeArgs)}, ${toSource(options)});`,
    'if (ran.status !== 0) {',
    '  throw new Error(`The agent failed: ${ran.error?.message ?? ran.signal ?? `exit code ${ran.status}`}`);',
    '}',
    'const answer = ran.stdout;',
  ]);
}

function printReply(fields: AnswerFields, hasHistory: boolean): string {
  const isWhole = fields.reply === WHOLE_ANSWER;
  const { conversation, calls, usage } = isWhole
    ? { conversation: null, calls: null, usage: null }
    : fields;
  return lines([
    isWhole ? 'const reply = answer.trim();' : readReply(fields),
    hasHistory && WRITE_HISTORY,
    calls !== null && TO_CALL,
    'console.log(',
    '  toJson({',
    '    agent_reply: reply,',
    conversation === null
      ? '    conversation,'
      : `    conversation: ${last(conversation)} ?? conversation,`,
    '    // `calls` is [{ name, arguments }]. Left out, a check on tool calls is Unable to Verify.',
    calls !== null && `    calls: ${listCalls(calls)},`,
    usage !== null && `    usage: ${readUsage(usage)},`,
    '  }),',
    ');',
  ]);
}

function readReply({ reply, isCumulative, calls }: AnswerFields): string {
  const missing = toSource(`The answer has no "${reply}", only: `);
  return lines([
    CHECK_STREAM,
    `const pieces = pick(${toSource(reply)})${isCumulative ? '.slice(-1)' : ''};`,
    calls !== null && `const calls = pick(${toSource(calls)});`,
    `if (pieces.length === 0${calls === null ? '' : ' && calls.flat().length === 0'}) {`,
    `  throw new Error(${missing} + [...new Set(events.flatMap(Object.keys))].join(', '));`,
    '}',
    "const reply = pieces.length === 1 ? pieces[0] : pieces.join(events.length > 1 ? '' : '\\n');",
  ]);
}

/** Where calls are events of their own, a stream without one had none. */
function listCalls(path: string): string {
  const all = 'calls.flat().map(toCall)';
  return path.endsWith(':') ? all : `calls.length > 0 ? ${all} : undefined`;
}

function readUsage(usage: NonNullable<AnswerFields['usage']>): string {
  if (typeof usage === 'string') return last(usage);
  const counts = { input: new Code(last(usage.input)), output: new Code(last(usage.output)) };
  return `${last(usage.input)} === undefined ? undefined : ${toSource(counts, '    ')}`;
}

function last(path: string): string {
  return `pick(${toSource(path)}).at(-1)`;
}

function isBare(value: unknown, name: string): boolean {
  return value instanceof Code && value.source === name;
}

function lines(all: readonly (string | false | null)[]): string {
  return all.filter(Boolean).join('\n');
}
