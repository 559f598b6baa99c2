// Each stand-in here has a habit of a real provider. docs/operating/providers.md names the sources.
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest';
import { sql } from '../../support/instance.ts';
import { seedOrg } from '../../support/seed-org.ts';
import { startSideInstance } from '../../support/side-instance.ts';
import { forModel, judgementsOf, judgeRun, syncRuns, workspaceWith } from './fixtures.ts';
import { answer, startStandIn } from './stand-in.ts';

const KEY = 'not-a-real-key-0123456789';
const PASS = answer('pass');

let instance, house;

beforeAll(async () => {
  house = await startStandIn();
  instance = await startSideInstance(inject('instance'), {
    env: {
      ROOKERY_JUDGE_URL: house.url,
      ROOKERY_JUDGE_MODEL: 'house-model',
      ROOKERY_JUDGE_KEY: KEY,
      ROOKERY_JUDGE_EFFORT: 'low',
      ROOKERY_ALLOW_PRIVATE_URLS: '127.0.0.1/32',
    },
  });
});

afterAll(async () => {
  house.close();
  await instance.stop();
});

const refuse = (status, body) => ({ status, body: JSON.stringify(body) });
const invalid = (message, param = null) =>
  refuse(400, { error: { message, type: 'invalid_request_error', param } });

async function orgWith(respond, { path = '/v1', ...settings } = {}) {
  const provider = await startStandIn(respond);
  onTestFinished(() => provider.close());
  const org = await seedOrg(instance);
  const body = { url: new URL(path, provider.url).href, model: 'own', key: KEY, ...settings };
  expect((await org.request('PUT', '/v1/judge-model', { body })).status).toBe(200);
  return { org, provider };
}

async function judgeOne(org, statement = 'It finishes.') {
  const [run] = await syncRuns(org, workspaceWith([forModel(statement)]));
  await judgeRun(org, run);
  return org.get(`/v1/runs/${run.id}/judgements/SC-001`);
}

function reasoningModel({ body }) {
  if ('max_tokens' in body) {
    const message = `Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.`;
    return invalid(message, 'max_tokens');
  }
  return 'temperature' in body
    ? invalid("Unsupported parameter: 'temperature' is not supported with this model.")
    : PASS;
}

describe('the form of a request', () => {
  it("is right at once for one of OpenAI's reasoning models", async () => {
    const settings = { provider: 'openai', model: 'gpt-5-mini', effort: 'low' };
    const { org, provider } = await orgWith(reasoningModel, settings);
    expect((await judgeOne(org)).outcome).toBe('passed');
    expect(provider.calls).toMatchObject([
      { body: { max_completion_tokens: 8000, reasoning_effort: 'low' } },
    ]);
  });

  it("is learnt once for an Azure deployment, at the portal's URL", async () => {
    const path = '/openai/deployments/judge/chat/completions?api-version=2025-01-01-preview';
    const azure = (call) => {
      if (call.path !== path) return refuse(404, { error: { message: 'Resource not found' } });
      const hasKey = call.headers['api-key'] === KEY && !call.headers.authorization;
      return hasKey ? reasoningModel(call) : { status: 401 };
    };
    const { org, provider } = await orgWith(azure, { provider: 'azure', model: 'judge', path });
    expect((await judgeOne(org)).outcome).toBe('passed');
    expect(provider.calls).toHaveLength(3);
    expect((await judgeOne(org, 'It ends.')).outcome).toBe('passed');
    expect(provider.calls).toHaveLength(4);
    expect(provider.calls[3].body.max_completion_tokens).toBe(8000);
    expect(await org.get('/v1/credits/usage')).toMatchObject({ totals: { calls: 2 } });
  });

  it.each([
    ['a schema, as DeepSeek does', ['json_schema'], { type: 'json_object' }],
    ['every response format', ['json_schema', 'json_object'], undefined],
  ])('suits a provider that refuses %s, and still sees a cut', async (_, refused, accepted) => {
    const { org, provider } = await orgWith(({ body, prompt }) => {
      if (refused.includes(body.response_format?.type)) {
        return invalid('This response_format type is unavailable now');
      }
      const seen = prompt.includes('It is cut.') ? prompt : undefined;
      return {
        ...PASS,
        seen,
        wrap: (json) => `<think>So.</think>\r\n\`\`\`JSON\r\n${json}\r\n\`\`\``,
      };
    });
    expect((await judgeOne(org)).outcome).toBe('passed');
    expect(provider.calls.at(-1).body.response_format).toEqual(accepted);
    expect((await judgeOne(org, 'It is cut.')).reasons).toEqual(['evidence_too_long']);
  });

  it('asks for a shorter reply where the context has no room, as on vLLM', async () => {
    const { org, provider } = await orgWith(({ body }) => {
      const message = `'max_tokens' or 'max_completion_tokens' is too large: ${body.max_tokens}. This model's maximum context length is 4096 tokens`;
      return body.max_tokens > 3000 ? refuse(400, { object: 'error', message }) : PASS;
    });
    const { outcome, model_calls: calls } = await judgeOne(org);
    expect(outcome).toBe('passed');
    expect(provider.calls.map(({ body }) => body.max_tokens)).toEqual([8000, 4000, 2000]);
    expect(
      await sql(instance, `SELECT max_output_tokens FROM model_calls WHERE id = '${calls[0].id}'`),
    ).toEqual([{ max_output_tokens: 2000 }]);
  });

  it("keeps Anthropic's thinking within the limit that was reserved", async () => {
    const settings = { provider: 'anthropic', model: 'claude-sonnet-4-5', effort: 'medium' };
    const { org, provider } = await orgWith(() => PASS, settings);
    expect((await judgeOne(org)).outcome).toBe('passed');
    expect(provider.calls).toMatchObject([
      { body: { max_tokens: 8000, thinking: { budget_tokens: 4000 } } },
    ]);
  });
});

it.each([
  ['google', '/', '/v1beta/models/gemini-2.5-flash:generateContent'],
  ['openai_compatible', '/v1beta/openai/', '/v1beta/openai/chat/completions'],
])("counts Gemini's thinking, as %s", async (protocol, path, called) => {
  const usage = { input: 1000, output: 100, thinking: 1500 };
  const settings = { provider: protocol, model: 'gemini-2.5-flash', path };
  const { org, provider } = await orgWith(() => ({ ...PASS, usage }), settings);
  expect(await judgeOne(org)).toMatchObject({
    outcome: 'passed',
    model_calls: [{ input_tokens: 1000, output_tokens: 1600, credits: 2.7 }],
  });
  expect(provider.calls).toMatchObject([{ path: called }]);
});

describe("a provider's error", () => {
  it('is tried again, and costs nothing, when OpenRouter sends it within a 200', async () => {
    const error = { code: 502, message: 'Provider returned error' };
    const replies = [
      refuse(200, { error }),
      refuse(200, { choices: [{ message: { content: '{' }, finish_reason: 'error', error }] }),
    ];
    const { org, provider } = await orgWith(() => replies.shift() ?? PASS);
    expect(await judgeOne(org)).toMatchObject({ outcome: 'passed', model_calls: [{}] });
    expect(provider.calls).toHaveLength(3);
  });

  it('is shown with its reason, and without the key', async () => {
    const message = `Incorrect API key provided: not-a-re*****6789. Got "Bearer ${KEY}".`;
    const { org } = await orgWith(() => refuse(401, { error: { message } }));
    const { criteria } = await judgeOne(org);
    expect(criteria[0].explanation).toBe(
      'The provider answered with status 401: "Incorrect API key provided: [hidden] Got "Bearer [hidden]".". Check the key.',
    );
  });
});

describe('a test of the model', () => {
  it('says what is wrong as the model is set, and passes once it is mended', async () => {
    const missing = refuse(404, { error: { message: 'model "lama" not found' } });
    const { org, provider } = await orgWith(({ body }) => (body.model === 'lama' ? missing : PASS));
    const workspace = workspaceWith([]);
    const set = (name) =>
      org.cli(workspace, `judge-model set --url ${provider.url} --model ${name}`);

    const wrong = await set('lama');
    expect([wrong.code, wrong.result.model.model]).toEqual([1, 'lama']);
    expect(wrong.result.test.problem).toContain('model "lama" not found');
    expect(await set('llama --effort high')).toMatchObject({
      code: 0,
      result: { model: { effort: 'high' }, test: { status: 'passed' } },
    });
    expect(provider.calls).toMatchObject([{}, { body: { reasoning_effort: 'high' } }]);

    provider.respond = () => ({ text: 'Hello!' });
    expect((await org.cli(workspace, 'judge-model test')).result.test.status).toBe('failed');
    provider.respond = () => ({ status: 503 });
    expect((await set('llama')).code).toBe(0);
    expect((await org.cli(workspace, 'judge-model test')).code).toBe(1);
  });

  it("is charged for the operator's model, whose address stays hidden", async () => {
    const org = await seedOrg(instance);
    const test = () => org.post('/v1/judge-model/test');
    expect(await test()).toEqual({ status: 'passed', problem: null, credits: 0.45 });
    expect(house.calls[0].body.reasoning_effort).toBe('low');
    expect((await org.get('/v1/credits/usage?by=project')).rows).toMatchObject([
      { project: null, credits: 0.45 },
    ]);

    house.respond = () => refuse(400, { error: `No route from ${house.url} for ${KEY}` });
    const { problem } = await test();
    expect(problem).toContain('No route from');
    expect(problem).not.toMatch(/127\.0\.0\.1|not-a-real/);
    expect(await org.get('/v1/credits')).toMatchObject({ balance: 999.55, reserved: 0 });
  });
});

it("binds an org's own model by every budget, and leaves its balance alone", async () => {
  const { org, provider } = await orgWith(() => PASS);
  const workspace = workspaceWith([forModel('One.'), forModel('Two.')]);
  const setBudget = (limit) => org.request('PUT', '/v1/budgets/org', { body: { limit } });
  expect((await org.cli(workspace, 'judge --budget 0')).code).toBe(4);

  await setBudget(0);
  const [run] = await syncRuns(org, workspace);
  expect((await judgeRun(org, run)).status).toBe('exhausted');
  expect((await org.post('/v1/judge-model/test')).status).toBe('inconclusive');
  expect(provider.calls).toEqual([]);

  await setBudget(100);
  await judgeRun(org, run);
  expect(await judgementsOf(org, run)).toMatchObject(Array(2).fill({ outcome: 'passed' }));
  expect(await org.get('/v1/credits')).toMatchObject({
    balance: 1000,
    budgets: [{ spent: 0.9, reserved: 0 }],
  });
});
