/** A feature may import only those before it; it reaches a later one through the outbox. */
const FEATURES = [
  'identity',
  'events',
  'credits',
  'models',
  'sync',
  'runs',
  'receipts',
  'judging',
  'authoring',
  'gates',
  'failures',
  'lifecycle',
];
const PURE = '^libs/(formats|twin|secrets|core|protocol)/';
/** Serves the built web UI, for the API and for the CLI. */
const PAGES = '^libs/pages/';
const TEST = '\\.test\\.ts$';

const anyOf = (names) => `(${names.join('|')})`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    rule('no-cycles', {}, { circular: true }),
    rule('no-unresolved', {}, { couldNotResolve: true }),
    rule(
      'every-lib-has-a-floor',
      {},
      { path: '^libs/', pathNot: [PURE, PAGES, `^libs/${anyOf(['platform', ...FEATURES])}/`] },
    ),
    rule('only-apps-serve-pages', { path: '^libs/', pathNot: PAGES }, { path: PAGES }),
    rule('libs-import-no-app', { path: '^libs/' }, { path: '^apps/' }),
    rule(
      'apps-stand-alone',
      { path: '^apps/(api|worker|cli|web)/' },
      { path: '^apps/', pathNot: '^apps/$1/' },
    ),
    rule(
      'clients-import-pure-libs',
      { path: '^apps/(cli|web)/' },
      { path: '^libs/', pathNot: [PURE, PAGES] },
    ),
    rule('pages-needs-only-node', { path: PAGES }, { path: '^libs/', pathNot: PAGES }),
    rule(
      'web-runs-in-a-browser',
      { path: '^apps/web/src/', pathNot: TEST },
      { dependencyTypes: ['core'] },
    ),
    rule(
      'platform-imports-no-feature',
      { path: '^libs/platform/' },
      { path: `^libs/${anyOf(FEATURES)}/` },
    ),
    ...FEATURES.slice(0, -1).map((feature, index) =>
      rule(
        `${feature}-imports-leftward`,
        { path: `^libs/${feature}/` },
        { path: `^libs/${anyOf(FEATURES.slice(index + 1))}/` },
      ),
    ),
    rule(
      'core-knows-no-format',
      { path: '^libs/core/', pathNot: TEST },
      { path: '^libs/(formats|twin)/' },
    ),
    rule(
      'protocol-stands-alone',
      { path: '^libs/protocol/' },
      { path: '^libs/', pathNot: '^libs/protocol/' },
    ),
    rule(
      'commands-are-the-top-of-the-cli',
      { path: '^apps/cli/src/', pathNot: '^apps/cli/src/(commands/|program\\.ts$)' },
      { path: '^apps/cli/src/commands/' },
    ),
    rule('pure-imports-pure', { path: PURE }, { path: '^libs/', pathNot: PURE }),
    rule(
      'pure-runs-in-a-browser',
      { path: PURE, pathNot: [TEST, '^libs/protocol/src/node\\.ts$'] },
      { dependencyTypes: ['core'] },
    ),
    rule(
      'pure-has-no-server-package',
      { path: PURE },
      { path: 'node_modules/(@nestjs|@prisma|@aws-sdk|bullmq|ioredis|pg)/' },
    ),
    rule(
      'libs-are-entered-by-their-index',
      { path: '^((?:apps|libs)/[^/]+)/' },
      { path: '^libs/', pathNot: ['^$1/', '^libs/[^/]+/src/(index|node)\\.ts$'] },
    ),
    rule(
      'launcher-needs-no-install',
      { path: '^apps/server/launcher/' },
      { pathNot: '^apps/server/launcher/', dependencyTypesNot: ['core'] },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules|/generated/' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['source', 'import', 'node', 'default', 'types'],
    },
  },
};
