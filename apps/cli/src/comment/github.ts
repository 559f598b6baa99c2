import { z } from 'zod';
import { valueOf } from '#core';
import { Commit } from '#protocol';
import { readServerUrl, readToken, variable } from '../credentials/settings.js';
import { parseJson } from '../server/http-client.js';
import { readSmallFile } from '../workspace/folders.js';
import { isRefusal, ProviderApi } from './provider-api.js';
import type { Thread } from './thread.js';

const ACTIONS_BOT = 'github-actions[bot]';
const REMEDY =
  "Give the job the permission `pull-requests: write`, and the step `GITHUB_TOKEN: ${{ github.token }}` under `env`. The token of a fork's pull request can only read; the job's summary has the same report.";

const User = z.object({ login: z.string() });
const PullRequest = z.object({ head: z.object({ sha: Commit }) });
const Event = z.object({ pull_request: PullRequest.extend({ number: z.int() }) });
const IssueComment = z
  .object({ id: z.number(), body: z.string().nullish(), user: User.nullable() })
  .transform(({ id, body, user }) => ({ id, body: body ?? '', author: user?.login ?? null }));

/** Null unless this is a GitHub Actions job of a pull request. */
export function findGithubThread(env: NodeJS.ProcessEnv): Thread | null {
  const repository = variable(env, 'GITHUB_REPOSITORY');
  const eventFile = variable(env, 'GITHUB_EVENT_PATH');
  const event = eventFile === undefined ? null : valueOf(readSmallFile(eventFile));
  const pull = Event.safeParse(event && parseJson(event)).data?.pull_request;
  if (!pull || repository === undefined) return null;

  const token = variable(env, 'GITHUB_TOKEN') ?? variable(env, 'GH_TOKEN');
  if (token === undefined) throw new Error(`GITHUB_TOKEN is not set. ${REMEDY}`);
  // No default, or an Enterprise token would be sent to github.com.
  const url = readServerUrl(variable(env, 'GITHUB_API_URL') ?? '', 'GITHUB_API_URL');
  const api = new ProviderApi('GitHub', url, {
    authorization: `Bearer ${readToken(token, 'GITHUB_TOKEN')}`,
    accept: 'application/vnd.github+json',
  });
  const repo = `/repos/${repository}`;
  const comments = `${repo}/issues/${pull.number}/comments`;
  return {
    commit: pull.head.sha,
    remedy: REMEDY,
    readHead: async () =>
      (await api.read(PullRequest, 'GET', `${repo}/pulls/${pull.number}`)).head.sha,
    readAuthor: () => readLogin(api),
    list: () => api.list(IssueComment, comments),
    add: (body) => api.read(IssueComment, 'POST', comments, { body }),
    edit: (id, body) => api.send('PATCH', `${repo}/issues/comments/${id}`, { body }),
    remove: (id) => api.send('DELETE', `${repo}/issues/comments/${id}`),
  };
}

/** The job's own token is an app's, and an app may not ask who it is. */
async function readLogin(api: ProviderApi): Promise<string> {
  try {
    return (await api.read(User, 'GET', '/user')).login;
  } catch (error) {
    if (isRefusal(error, 403, 404)) return ACTIONS_BOT;
    throw error;
  }
}
