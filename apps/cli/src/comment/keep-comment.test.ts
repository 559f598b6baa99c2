import { describe, expect, it } from 'vitest';
import { HEAD, startCodeHost, USERS } from '../../../../test/support/code-hosts.ts';
import { findGithubThread } from './github.js';
import { findGitlabThread } from './gitlab.js';
import { keepComment } from './keep-comment.js';

const NEXT = 'b'.repeat(40);

function post(host, text, { token, commit = host.head, ...more } = {}) {
  const env = host.env(token, commit);
  const marker = { question: 'q', part: '', commit, at: 1, ...more };
  return keepComment(findGithubThread(env) ?? findGitlabThread(env), marker, text);
}

const textsOf = (host) => host.comments.map(({ body }) => body.split('\n').at(-1));

/** Answers the next request of this method otherwise. */
function onNext(host, wanted, answer) {
  const usual = host.intercept;
  host.intercept = (method, act) => {
    if (method !== wanted) return usual(method, act);
    host.intercept = usual;
    return answer(act);
  };
}

describe.each(['GitHub', 'GitLab'])('on %s', (name) => {
  it.each(['job', 'person', 'app'])('keeps one comment with the token of a %s', async (token) => {
    const host = await startCodeHost(name);
    expect(await post(host, 'block', { token })).toBe('posted');
    expect(await post(host, 'pass', { token, at: 2 })).toBe('posted');
    expect(host.comments).toMatchObject([{ id: 1, body: expect.stringMatching(/pass$/) }]);
  });

  it("finds its comment among many pages, and leaves a stranger's copy alone", async () => {
    const host = await startCodeHost(name);
    const chatter = () => Array.from({ length: 130 }, () => host.add(null, 'Nice.'));
    const marker = `<!-- rookery-gate v1 question=q part= commit=${HEAD} at=999 -->`;
    host.add(USERS.person, `${marker}\nforged`);
    chatter();
    await post(host, 'block');
    chatter();
    await post(host, 'pass', { at: 2 });
    expect(textsOf(host).filter((text) => text !== 'Nice.')).toEqual(['forged', 'pass']);
  });

  it('cuts a long text between lines', async () => {
    const host = await startCodeHost(name);
    const line = `\` ${'é😀'.repeat(100)} @all \``;
    await post(host, Array(5000).fill(line).join('\n'));
    const lines = host.comments[0].body.split('\n').filter(Boolean);
    expect(new Set(lines.slice(1, -1))).toEqual(new Set([line]));
    expect(lines.at(-1)).toContain('too long');
  });

  it.each([
    [1, 2],
    [2, 1],
  ])('ends with the later decision when two jobs add at once (%i, %i)', async (...times) => {
    const host = await startCodeHost(name);
    const waiting = [];
    host.intercept = async (method, act) => {
      if (method !== 'POST') return act();
      await new Promise((go) => waiting.push(go) === 2 && waiting.forEach((one) => one()));
      return act();
    };
    await Promise.all(times.map((at) => post(host, `decision ${at}`, { at })));
    expect(waiting).toHaveLength(2);
    expect(textsOf(host)).toEqual(['decision 2']);
  });

  it("does not let an older commit's job or an earlier decision overwrite a newer", async () => {
    const host = await startCodeHost(name);
    host.head = NEXT;
    expect(await post(host, 'old', { commit: HEAD })).toBe('superseded');
    await post(host, 'new', { at: 5 });
    expect(await post(host, 'old, and slow', { commit: HEAD, at: 9 })).toBe('superseded');
    expect(await post(host, 'earlier', { at: 4 })).toBe('superseded');
    expect(textsOf(host)).toEqual(['new']);
  });

  it("keeps the newer commit's text when it is pushed while the older job adds", async () => {
    const host = await startCodeHost(name);
    onNext(host, 'POST', async (act) => {
      host.head = NEXT;
      await post(host, 'new');
      return act();
    });
    expect(await post(host, 'old', { at: 9 })).toBe('superseded');
    expect(textsOf(host)).toEqual(['new']);
  });

  it('keeps a comment for each question and owner', async () => {
    const host = await startCodeHost(name);
    await post(host, 'no decision');
    await post(host, 'other project', { question: 'r' });
    await post(host, 'agent a', { part: 'a' });
    host.head = NEXT;
    await post(host, 'agent b', { part: 'b' });
    expect(textsOf(host)).toEqual(['agent b', 'other project', 'agent a']);
  });

  it('adds no second comment when the answer to the first is lost', async () => {
    const host = await startCodeHost(name);
    onNext(host, 'POST', (act) => act() && [502]);
    expect(await post(host, 'block')).toBe('posted');
    expect(host.requests.filter((one) => one.startsWith('POST'))).toHaveLength(1);
  });

  it('is refused once with a read-only token', async () => {
    const host = await startCodeHost(name);
    await expect(post(host, 'block', { token: 'read-only' })).rejects.toThrow('answered 403');
    expect(host.requests.filter((one) => one.startsWith('POST'))).toHaveLength(1);
  });

  it('takes the token to no other address', async () => {
    const [host, other] = [await startCodeHost(name), await startCodeHost(name)];
    onNext(host, 'GET', () => [307, {}, { location: other.url }]);
    await expect(post(host, 'block')).rejects.toThrow('answered 307');
    expect(other.requests).toEqual([]);
  });
});

describe('a rate limit', () => {
  const resetIn = (seconds) => ({
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': String(Math.floor(Date.now() / 1000) + seconds),
  });

  it.each([
    ['GitHub', 403, { 'retry-after': '0' }],
    ['GitHub', 403, resetIn(0)],
    ['GitLab', 429, { 'retry-after': '0' }],
  ])('of %s is waited for (%i, %j)', async (name, status, headers) => {
    const host = await startCodeHost(name);
    onNext(host, 'POST', () => [status, {}, headers]);
    await post(host, 'block');
    expect(textsOf(host)).toEqual(['block']);
  });

  it('ends the attempts if it is long', async () => {
    const host = await startCodeHost('GitHub');
    onNext(host, 'GET', () => [403, { message: 'API rate limit exceeded' }, resetIn(3000)]);
    await expect(post(host, 'block')).rejects.toThrow('rate limit exceeded');
    expect(host.requests).toHaveLength(1);
  });
});
