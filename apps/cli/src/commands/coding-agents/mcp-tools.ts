// Each tool only reads, through the API, so the server applies the caller's own permissions.
import { z } from 'zod';
import { FailureGroups, HistoryEntry, Id, Name, type Run, SearchQuery } from '#protocol';
import { explainCommit, explainDecision } from '../../briefing/decision.js';
import { describeGroups, GROUPS_SHOWN } from '../../briefing/groups.js';
import {
  describeComparison,
  describeHistory,
  describeMatches,
  describeRun,
  ROWS_SHOWN,
} from '../../briefing/lists.js';
import { paragraphs } from '../../briefing/section.js';
import { describeTrial, loadTrial } from '../../briefing/trial.js';
import type { Context } from '../../context.js';
import type { HostedProject } from '../../server/hosted-project.js';
import { searchProject } from '../../server/search.js';
import { route, type Server } from '../../server/server.js';
import { readGitRef } from '../../workspace/git.js';
import { chooseHostedProject, requireSynced } from '../choose-hosted-project.js';
import { findRun, findVerifiedRun } from '../find-run.js';
import { loadComparison } from '../trends/compare.js';
import { chooseAgent } from '../trends/trends.js';

const WAIT_SECONDS = 20;
const CHARACTERS_A_TRIAL = 24_000;

const Place = z.strictObject({
  project: Name.optional().describe("The project's id. Default: that of the working folder"),
  agent: Name.optional().describe('The id of the agent under test, if the project has several'),
});
type Place = z.infer<typeof Place>;

const RunId = Name.optional().describe("A run's hosted or local id. Default: the latest run");

export interface Tool<Input extends Place = Place> {
  title: string;
  description: string;
  input: z.ZodType<Input>;
  answer(input: Input, context: Context, server: Server): Promise<string>;
}

function tool<Input extends Place>(definition: Tool<Input>): Tool {
  return definition;
}

export const TOOLS: Record<string, Tool> = {
  why_blocked: tool({
    title: 'Why is this commit blocked?',
    description:
      "Start here when CI is red. Gives the gate's latest decision on a commit, its reasons, and the failures grouped by cause, each with an example whose run and scenario get_trial takes. It makes no new decision.",
    input: Place.omit({ agent: true }).extend({
      commit: z
        .string()
        .regex(/^[\da-f]{7,64}$/)
        .optional()
        .describe("A commit's hash, or its beginning. Default: the working folder's HEAD"),
      decision: Id.optional().describe("A decision's id, instead of a commit"),
    }),
    async answer({ commit, decision }, context, server) {
      if (decision !== undefined) return explainDecision(server, decision);
      const asked = commit ?? readGitRef(context.cwd, context.env)?.commit ?? null;
      return explainCommit(await findProject(context, server), asked);
    },
  }),

  failure_groups: tool({
    title: "A run's failures, by cause",
    description: `Gives a run's totals and its failures grouped by cause, largest first, ${GROUPS_SHOWN} groups at a time. Each has its scenarios, whether it is new against the baseline, the commit where it began, and an example of what was expected beside what the agent did.`,
    input: Place.extend({
      run: RunId,
      skip: z.int().min(0).default(0).describe('How many groups to leave out, to see later ones'),
    }),
    async answer({ run: id, skip }, context, server) {
      const run = await findReadyRun(context, server, id);
      const path = route`/v1/runs/${run.id}/failure-groups`;
      const groups = await server.get(FailureGroups, path, { revision: run.revision });
      return paragraphs(describeRun(run), describeGroups(groups, skip));
    },
  }),

  get_trial: tool({
    title: 'One trial',
    description:
      'Gives one attempt at a scenario: its outcome, the criteria that it did not meet, and the conversation, with what the agent was asked, called and replied. Of a long conversation it shows the start and the end.',
    input: Place.extend({
      run: RunId,
      scenario: Name.describe("The scenario's id"),
      trial: z.int32().min(1).optional().describe("Default: the scenario's worst"),
      from_step: z.int().min(1).optional().describe('Shows the conversation from this step on'),
    }),
    async answer(input, context, server) {
      const run = await findReadyRun(context, server, input.run);
      const trial = await loadTrial(server, run, input.scenario, input.trial);
      return describeTrial(trial, CHARACTERS_A_TRIAL, input.from_step);
    },
  }),

  compare_runs: tool({
    title: 'Compare two runs',
    description:
      "Gives the scenarios that regressed, were fixed or changed between two runs, and what changed in the agent's set-up. Use it to see what a change broke, or to confirm a fix.",
    input: Place.extend({
      head: RunId,
      base: Name.optional().describe("The earlier run's id. Default: the baseline of `head`"),
    }),
    async answer({ head, base }, context, server) {
      return describeComparison(
        await loadComparison(context, server, { head, base }, WAIT_SECONDS),
      );
    },
  }),

  search: tool({
    title: 'Search the evidence',
    description: `Finds trials by whole words in their requests, replies, tool calls and uploaded verdicts, across a project's runs. Gives ${ROWS_SHOWN} matches at a time with excerpts, newest run first. Use it to learn where else, and since when, a reply, an id or an error occurs.`,
    input: Place.extend({
      text: SearchQuery.shape.q,
      run: Name.optional().describe('Only this run'),
      ...SearchQuery.pick({ scenario: true, outcome: true, branch: true, cursor: true }).shape,
    }),
    async answer({ text, run: id, scenario, outcome, branch, cursor }, context, server) {
      const project = await findProject(context, server);
      const run = id === undefined ? undefined : (await findRun(context, server, id)).id;
      const filters = { agent: context.options.entity, run, scenario, outcome, branch };
      return describeMatches(
        await searchProject(project, { ...filters, q: text, cursor, limit: ROWS_SHOWN }),
      );
    },
  }),

  scenario_history: tool({
    title: "A scenario's history",
    description: `Gives a scenario's outcome in its last ${ROWS_SHOWN} runs, and shows where its definition changed. Use it to tell a new failure from an old or flaky one.`,
    input: Place.extend({ scenario: Name.describe("The scenario's id") }),
    async answer({ scenario }, context, server) {
      const chosen = await chooseHostedProject(context, server);
      const project = requireSynced(chosen);
      const agent = context.options.entity ?? (await chooseAgent(chosen, project));
      const path = project.path(route`/agents/${agent}/scenarios/${scenario}/history`);
      return describeHistory(await server.list(HistoryEntry, path, {}, ROWS_SHOWN));
    },
  }),
};

async function findProject(context: Context, server: Server): Promise<HostedProject> {
  return requireSynced(await chooseHostedProject(context, server));
}

function findReadyRun(context: Context, server: Server, id: string | undefined): Promise<Run> {
  return findVerifiedRun(context, server, id, WAIT_SECONDS);
}
