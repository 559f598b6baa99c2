import { z } from 'zod';
import { readServerUrl, readToken, variable } from '../credentials/settings.js';
import { ProviderApi } from './provider-api.js';
import type { Thread } from './thread.js';

const REMEDY =
  "GitLab's CI_JOB_TOKEN cannot write comments. Make a project access token with the scope `api` and the role Reporter, and store it as the masked CI/CD variable GITLAB_TOKEN. A protected variable does not reach an unprotected branch, and none reaches a fork.";

const User = z.object({ id: z.number() }).transform(({ id }) => String(id));
const MergeRequest = z.object({ sha: z.string() });
const Note = z.object({ id: z.number(), body: z.string(), author: User.nullable() });

/** Null unless this is a job of a merge request pipeline. */
export function findGitlabThread(env: NodeJS.ProcessEnv): Thread | null {
  const iid = variable(env, 'CI_MERGE_REQUEST_IID');
  // The pipeline's own project may be a fork.
  const project = variable(env, 'CI_MERGE_REQUEST_PROJECT_ID') ?? variable(env, 'CI_PROJECT_ID');
  // The first is set only where the second is a merge that GitLab made for the pipeline.
  const commit =
    variable(env, 'CI_MERGE_REQUEST_SOURCE_BRANCH_SHA') ?? variable(env, 'CI_COMMIT_SHA');
  if (iid === undefined || project === undefined || commit === undefined) return null;

  const token = variable(env, 'GITLAB_TOKEN');
  if (token === undefined) throw new Error(`GITLAB_TOKEN is not set. ${REMEDY}`);
  const url = readServerUrl(variable(env, 'CI_API_V4_URL') ?? '', 'CI_API_V4_URL');
  const api = new ProviderApi('GitLab', url, { 'private-token': readToken(token, 'GITLAB_TOKEN') });
  const request = `/projects/${project}/merge_requests/${iid}`;
  return {
    commit,
    remedy: REMEDY,
    readHead: async () => (await api.read(MergeRequest, 'GET', request)).sha,
    readAuthor: () => api.read(User, 'GET', '/user'),
    list: () => api.list(Note, `${request}/notes`),
    add: (body) => api.read(Note, 'POST', `${request}/notes`, { body }),
    edit: (id, body) => api.send('PUT', `${request}/notes/${id}`, { body }),
    remove: (id) => api.send('DELETE', `${request}/notes/${id}`),
  };
}
