import { z } from 'zod';
import { Count, Id, Instant, Name, PageQuery, Text, Timestamp } from './common.js';
import { Result } from './runs.js';

export const MAX_SEARCH_LENGTH = 300;
export const MAX_SEARCH_PAGE_SIZE = 100;

export const SearchQuery = PageQuery.extend({
  q: Text.min(1)
    .max(MAX_SEARCH_LENGTH)
    .describe('Words that must all occur. "Quotes" make a phrase, and refund* takes any ending'),
  limit: z.coerce.number().int().min(1).max(MAX_SEARCH_PAGE_SIZE).default(20),
  agent: Name.optional(),
  run: Id.optional(),
  scenario: Name.optional(),
  branch: Name.optional(),
  outcome: Result.shape.outcome.optional(),
  since: Instant.optional().describe('Only runs from this time on'),
  until: Instant.optional().describe('Only runs before this time'),
});
export type SearchQuery = z.infer<typeof SearchQuery>;

export const SearchPart = z.enum(['reply', 'error', 'tool_call', 'request', 'verdict', 'scenario']);
export type SearchPart = z.infer<typeof SearchPart>;

export const SearchMatch = Result.pick({
  scenario_id: true,
  title: true,
  outcome: true,
  compromised: true,
})
  .extend({
    run_id: Id,
    run_local_id: z.string(),
    agent: z.string(),
    started_at: Timestamp,
    trial: Count,
    part: SearchPart.describe('Where the excerpt is from'),
    excerpt: z.string(),
    marks: z
      .array(z.object({ start: Count, end: Count }))
      .describe('The words found in the excerpt, in UTF-16 code units'),
  })
  .meta({ id: 'SearchMatch' });
export type SearchMatch = z.infer<typeof SearchMatch>;

export const SearchPage = z.object({
  items: z.array(SearchMatch),
  next_cursor: z.string().nullable().describe('A slow search may give one with a short page'),
  unindexed_runs: Count.describe("The project's runs that wait to be indexed, so may be missed"),
});
export type SearchPage = z.infer<typeof SearchPage>;
