export type Query = Record<string, string | number | null | undefined>;

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value ? [[name, String(value)]] : [],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

const part = encodeURIComponent;

/** The addresses of pages. The CLI prints these too, so they are a contract. */
export const links = {
  project: (project: string) => `/projects/${part(project)}`,
  agent: (project: string, agent: string) => `/projects/${part(project)}/agents/${part(agent)}`,
  scenario: (project: string, agent: string, scenario: string): string =>
    `${links.agent(project, agent)}/scenarios/${part(scenario)}`,
  search: (project: string, query?: Query): string =>
    withQuery(`${links.project(project)}/search`, query),
  run: (run: string) => `/runs/${part(run)}`,
  result: (run: string, scenario: string, query?: Query) =>
    withQuery(`/runs/${part(run)}/results/${part(scenario)}`, query),
  compare: (base: string, head: string, query?: Query) =>
    withQuery('/compare', { base, head, ...query }),
  decision: (decision: string) => `/decisions/${part(decision)}`,
  receipt: (receipt: string) => `/receipts/${part(receipt)}`,
};
