import { vi } from 'vitest';

export function searchIn(client, project, q, filters = {}) {
  return client.get(`${project.api}/search?${new URLSearchParams({ q, ...filters })}`);
}

export function whenIndexed(client, project) {
  const isDone = async () => (await searchIn(client, project, 'x')).unindexed_runs === 0;
  return vi.waitUntil(isDone, { timeout: 60_000, interval: 200 });
}
