import { MAX_SEARCH_PAGE_SIZE, type SearchMatch, SearchPage, type SearchQuery } from '#protocol';
import type { HostedProject } from './hosted-project.js';

/** Follows the cursor until `limit` matches have come or there are no more. */
export async function searchProject(
  project: HostedProject,
  query: SearchQuery,
): Promise<SearchPage> {
  const items: SearchMatch[] = [];
  let { cursor } = query;
  for (;;) {
    const limit = Math.min(query.limit - items.length, MAX_SEARCH_PAGE_SIZE);
    const page = await project.server.get(SearchPage, project.path('/search'), {
      ...query,
      limit,
      cursor,
    });
    items.push(...page.items);
    if (page.next_cursor === null || items.length >= query.limit) return { ...page, items };
    cursor = page.next_cursor;
  }
}
