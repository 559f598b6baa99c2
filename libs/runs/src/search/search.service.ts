import { Injectable } from '@nestjs/common';
import { MAX, NIL } from 'uuid';
import { findExcerpt, parseSearch, type Phrase, SearchTerms } from '#core';
import { type Principal, ProjectsService } from '#identity';
import { Database, readCursor, rowsToFetch, toCursor, toPage } from '#platform';
import type { SearchMatch, SearchPage, SearchQuery } from '#protocol';
import { AgentsService } from '#sync';
import { countUnindexedRuns } from './backlog.js';
import { HitFinder, SearchKey } from './hit-finder.js';
import { type HitFilter, readHits } from './read-hits.js';

/** After this long, a search answers with what it has, and a cursor to go on from. */
const SEARCH_MS = 2000;

const BEFORE_ALL: SearchKey = ['9999-12-31T23:59:59.999Z', MAX, 1];

interface Found {
  key: SearchKey;
  match: SearchMatch;
}

interface Wanted {
  orgId: string;
  phrases: readonly Phrase[];
  filter: HitFilter;
  endsAt: number;
}

@Injectable()
export class SearchService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
    private readonly agents: AgentsService,
  ) {}

  async search(caller: Principal, projectId: string, query: SearchQuery): Promise<SearchPage> {
    const project = await this.projects.open(caller, projectId);
    const phrases = parseSearch(query.q);
    const agent =
      query.agent &&
      (await this.agents.locate(caller, { project: project.id, agent: query.agent })).id;
    const { scenario, branch, outcome } = query;
    const facets = { agent, run: query.run?.toLowerCase(), scenario, branch };
    // Before the search, so that a run which is indexed meanwhile is counted or found.
    const unindexed = await countUnindexedRuns(this.db, project);

    const terms = new SearchTerms(project.id).ofSearch(phrases, facets);
    const since = query.since === undefined ? '-infinity' : new Date(query.since).toISOString();
    const finder = new HitFinder(this.db, project, terms, since);
    const filter = { ...facets, outcome };
    const wanted = { orgId: project.orgId, phrases, filter, endsAt: Date.now() + SEARCH_MS };
    const found: Found[] = [];
    let reached: SearchKey | null = readCursor(query, SearchKey) ?? firstKey(query);
    while (reached && found.length <= query.limit && Date.now() < wanted.endsAt) {
      const { hits, end } = await finder.after(reached);
      const checked = await this.check(wanted, hits, rowsToFetch(query) - found.length);
      found.push(...checked.found);
      reached = checked.stoppedAt ?? end;
    }

    const page = toPage(
      found,
      query,
      ({ key }) => key,
      ({ match }) => match,
    );
    const cursor = page.next_cursor ?? (reached && toCursor(reached));
    return { items: page.items, next_cursor: cursor, unindexed_runs: unindexed };
  }

  /** The index may name a trial that lacks the phrase itself, so each text is looked at. */
  private async check(
    { orgId, phrases, filter, endsAt }: Wanted,
    hits: readonly SearchKey[],
    most: number,
  ): Promise<{ found: Found[]; stoppedAt?: SearchKey }> {
    const found: Found[] = [];
    let left = hits;
    while (left.length > 0) {
      const rows = await readHits(this.db, orgId, left, filter, most);
      for (const { index, passages, ...row } of rows) {
        const key = left[index];
        const excerpt = findExcerpt(passages, phrases);
        if (key && excerpt) found.push({ key, match: { ...row, ...excerpt, started_at: key[0] } });
        if (found.length === most || Date.now() > endsAt) return { found, stoppedAt: key };
      }
      left = left.slice((rows[most - 1]?.index ?? left.length) + 1);
    }
    return { found };
  }
}

function firstKey({ until }: SearchQuery): SearchKey {
  return until === undefined ? BEFORE_ALL : [new Date(until).toISOString(), NIL, 0];
}
