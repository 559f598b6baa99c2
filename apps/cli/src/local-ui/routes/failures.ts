import { listClusters, presentGroup, toMismatch } from '#core';
import { type FailureGroups, mustGet } from '#protocol';
import type { Routes } from './request.js';

const UNEXPLAINED = toMismatch('other', null, null);

export const FAILURE_ROUTES: Routes = {
  // Baselines and branches are the server's, so nothing here is new or has a first commit.
  'runs/:run/failure-groups': (request): FailureGroups => {
    const { run, results, byScenario } = request.run();
    const failures = results.flatMap(({ scenario_id, trial, outcome, title }) => {
      const view = mustGet(byScenario, scenario_id).find((one) => one.result.trial === trial);
      if (!view || (outcome !== 'failed' && outcome !== 'unverifiable')) return [];
      const mismatch = view.mismatch ?? UNEXPLAINED;
      const { exchange } = view.trial;
      return {
        ...mismatch,
        scenario_id,
        outcome,
        agent: run.agent,
        profile: run.profile_id,
        likeness: exchange?.likeness ?? null,
        hasError: Boolean(exchange?.error),
        lastTool: exchange?.lastTool ?? null,
        shown: { run_id: run.id, revision: run.revision, trial, title, mismatch, exchange },
      };
    });
    const { listed, unlisted } = listClusters(failures);
    return { groups: listed.map((one) => presentGroup(one, one.example.shown)), unlisted };
  },
};
