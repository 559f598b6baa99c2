// Stand-ins for the parts of GitHub's and GitLab's REST APIs that a comment needs.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './processes.ts';

export const HEAD = 'a'.repeat(40);
export const USERS = { job: 1, person: 2, app: 3 };

const GITHUB_LOGINS = { 1: 'github-actions[bot]', 2: 'person', 3: 'some-app[bot]' };
const NOT_FOR_APPS = [403, { message: 'Resource not accessible by integration' }];

/** Under `/api/v3`, as GitHub Enterprise Server has it. */
const GITHUB = {
  user: '/api/v3/user',
  request: '/api/v3/repos/acme/shop/pulls/7',
  list: '/api/v3/repos/acme/shop/issues/7/comments',
  one: '/api/v3/repos/acme/shop/issues/comments/',
  edit: 'PATCH',
  pageSize: 30,
  maxLength: 65_536,
  tooLong: [422, { message: 'Validation Failed' }],
  readOnly: NOT_FOR_APPS,
  tokenOf: (headers) => headers.authorization?.replace('Bearer ', ''),
  showUser: (id) => (id === USERS.person ? [200, { id, login: 'person' }] : NOT_FOR_APPS),
  showRequest: (sha) => ({ number: 7, head: { sha } }),
  show: ({ id, body, by }) => ({
    id,
    body,
    user: by ? { id: by, login: GITHUB_LOGINS[by] } : null,
  }),
  order: (comments) => comments,
  nextPage: (url) => ({ link: `<${url}>; rel="next"` }),
  env(url, token, sha) {
    const path = join(scratchFolder('event'), 'event.json');
    writeFileSync(path, JSON.stringify({ pull_request: this.showRequest(sha) }));
    return {
      GITHUB_API_URL: `${url}/api/v3`,
      GITHUB_REPOSITORY: 'acme/shop',
      GITHUB_EVENT_PATH: path,
      GITHUB_TOKEN: token,
    };
  },
};

const GITLAB = {
  user: '/api/v4/user',
  request: '/api/v4/projects/42/merge_requests/7',
  list: '/api/v4/projects/42/merge_requests/7/notes',
  one: '/api/v4/projects/42/merge_requests/7/notes/',
  edit: 'PUT',
  pageSize: 20,
  maxLength: 1_000_000,
  tooLong: [400, { message: '400 Bad request' }],
  readOnly: [403, { error: 'insufficient_scope' }],
  tokenOf: (headers) => headers['private-token'],
  showUser: (id) => [200, { id }],
  showRequest: (sha) => ({ iid: 7, sha }),
  show: ({ id, body, by }) => ({ id, body, author: { id: by ?? 99 } }),
  order: (comments) => comments.toReversed(),
  nextPage: (url) => ({ 'x-next-page': url.searchParams.get('page') }),
  env: (url, token, sha) => ({
    CI_API_V4_URL: `${url}/api/v4`,
    CI_PROJECT_ID: '43',
    CI_MERGE_REQUEST_PROJECT_ID: '42',
    CI_MERGE_REQUEST_IID: '7',
    CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: sha,
    CI_COMMIT_SHA: 'f'.repeat(40),
    GITLAB_TOKEN: token,
  }),
};

/**
 * A token is a key of `USERS`, or `read-only`. `host.intercept(method, act)` sees each request
 * first: it may wait, call `act` to let the request take effect, and return an answer of its own.
 */
export async function startCodeHost(name) {
  const api = { GitHub: GITHUB, GitLab: GITLAB }[name];
  let lastId = 0;
  const host = {
    head: HEAD,
    comments: [],
    requests: [],
    intercept: (_, act) => act(),
    add(by, body) {
      host.comments.push({ id: ++lastId, by, body });
      return host.comments.at(-1);
    },
    env: (token = 'job', sha = host.head) => api.env(host.url, token, sha),
  };

  function listPage(url) {
    const size = Math.min(100, Number(url.searchParams.get('per_page') ?? api.pageSize));
    const page = Number(url.searchParams.get('page') ?? 1);
    const items = api.order(host.comments).slice((page - 1) * size, page * size);
    url.searchParams.set('page', page + 1);
    return [200, items.map(api.show), page * size < host.comments.length ? api.nextPage(url) : {}];
  }

  function answer(method, url, token, { body }) {
    const by = USERS[token === 'read-only' ? 'job' : token];
    const route = `${method} ${url.pathname}`;
    if (!by) return [401, { message: 'Bad credentials' }];
    if (route === `GET ${api.user}`) return api.showUser(by);
    if (route === `GET ${api.request}`) return [200, api.showRequest(host.head)];
    if (route === `GET ${api.list}`) return listPage(url);
    if (token === 'read-only') return api.readOnly;
    if (body?.length > api.maxLength) return api.tooLong;
    if (route === `POST ${api.list}`) return [201, api.show(host.add(by, body))];

    const comment = host.comments.find(({ id }) => url.pathname === api.one + id);
    if (comment && method === api.edit) return [200, api.show(Object.assign(comment, { body }))];
    if (!comment || method !== 'DELETE') return [404, { message: 'Not Found' }];
    host.comments.splice(host.comments.indexOf(comment), 1);
    return [204];
  }

  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const sent = JSON.parse((await text(request)) || '{}');
    host.requests.push(`${method} ${request.url}`);
    const act = () => answer(method, new URL(request.url, host.url), api.tokenOf(headers), sent);
    const [status, body, more] = await host.intercept(method, act);
    response.writeHead(status, { 'content-type': 'application/json', ...more });
    response.end(body && JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  host.url = `http://127.0.0.1:${server.address().port}`;
  return host;
}
