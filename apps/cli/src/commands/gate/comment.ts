// `gate --comment`. Nothing here may throw: a comment never changes the decision.
import type { ScenarioFilter } from '#formats';
import { type Decision, DecisionChanges, messageOf } from '#protocol';
import { sha256 } from '#protocol/node';
import { findGithubThread } from '../../comment/github.js';
import { findGitlabThread } from '../../comment/gitlab.js';
import { type CommentState, keepComment } from '../../comment/keep-comment.js';
import { isRefusal } from '../../comment/provider-api.js';
import type { Thread } from '../../comment/thread.js';
import type { Context } from '../../context.js';
import { projectHere } from '../../credentials/project-here.js';
import { urlFromEnvironment } from '../../credentials/settings.js';
import { readLastImports } from '../../import/last-imports.js';
import { route, type Server } from '../../server/server.js';
import { Workspace } from '../../workspace/workspace.js';
import { describeChanges } from './describe-changes.js';
import type { GateReport } from './describe-decision.js';
import { literal, toMarkdown } from './markdown.js';

export interface CommentOptions extends Partial<ScenarioFilter> {
  comment?: boolean;
  /** The run that the command line names. */
  run?: string;
  /** Gate this receipt instead of a run. */
  receipt?: string;
  profile?: string;
}

const NOTICES: Record<CommentState | 'skipped', string> = {
  posted: 'The comment is up to date.',
  superseded: 'The comment is left to the job of a newer commit or decision.',
  skipped: 'No comment is written, because this is no job of a pull or merge request.',
};

/** `server` is null when it made no decision. That is a block too, which must replace an earlier pass. */
export async function commentOn(
  context: Context,
  server: Server | null,
  report: GateReport,
  options: CommentOptions,
): Promise<keyof typeof NOTICES | 'failed' | undefined> {
  if (!options.comment) return undefined;
  let thread: Thread | null = null;
  try {
    thread = findGithubThread(context.env) ?? findGitlabThread(context.env);
    const state = thread ? await write(context, thread, { server, report, options }) : 'skipped';
    context.out.notice(`comment_${state}`, NOTICES[state]);
    return state;
  } catch (error) {
    const remedy = thread && isRefusal(error, 401, 403, 404) ? ` ${thread.remedy}` : '';
    const message = `The comment was not written. ${messageOf(error)}${remedy}`;
    context.out.warn({ code: 'comment_failed', message });
    return 'failed';
  }
}

async function write(
  context: Context,
  thread: Thread,
  {
    server,
    report,
    options,
  }: { server: Server | null; report: GateReport; options: CommentOptions },
): Promise<CommentState> {
  const { commit } = thread;
  const decision = 'id' in report ? report : null;
  const project = nameProject(context);
  const isNamed = (options.run ?? options.receipt) !== undefined;
  const { only, class: classes, category, tag, profile } = options;
  const agents = context.options.entities?.toSorted();
  const marker = {
    question: digest([project, isNamed, agents, profile, only, classes, category, tag]),
    part: decision && isNamed ? digest(listOwners(decision)) : '',
    commit,
    at: decision ? Date.parse(decision.decided_at) : Date.now(),
  };
  const changes = server && decision ? await readChanges(server, decision) : [];
  const about = `For ${literal(project ?? 'this project')}, from the job of commit ${commit}.`;
  return keepComment(thread, marker, toMarkdown(report, [about, ...changes]));
}

/** As this machine knows it, so that a job which cannot reach the server finds the same comment. */
function nameProject(context: Context): string | undefined {
  const url = urlFromEnvironment(context.env);
  const isImported = context.options.project === undefined && !Workspace.find(context);
  const imported = isImported && url ? readLastImports(context, url) : null;
  return imported?.project ?? projectHere(context);
}

/** A run's id is new in every job. Its agent and profile, or a receipt's scenario, are not. */
function listOwners({ subject, agents, scenarios }: Decision): unknown[] {
  return subject.kind === 'receipt'
    ? scenarios.map(({ scenario_id: id }) => id)
    : agents.map(({ local_id: id, candidates }) => [id, candidates.map((one) => one.profile)]);
}

async function readChanges(server: Server, { id }: Decision): Promise<string[]> {
  return server
    .get(DecisionChanges, route`/v1/decisions/${id}/changes`)
    .then(describeChanges, () => ['The comparison with the default branch could not be read.']);
}

function digest(value: unknown[]): string {
  return sha256(JSON.stringify(value)).slice(0, 16);
}
