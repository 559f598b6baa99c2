import { defineConfig } from 'vitest/config';

const againstServices = {
  globalSetup: 'test/support/global-setup.ts',
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

export default defineConfig({
  ssr: { resolve: { conditions: ['source'] } },
  test: {
    maxWorkers: 2,
    // `eventsource`, which these import, has a `source` export too, in TypeScript. Node will not load it.
    server: {
      deps: {
        inline: [/@modelcontextprotocol\/client/, /@ai-sdk/, /node_modules\/ai\//, /eventsource/],
      },
    },
    expect: { requireAssertions: true, poll: { timeout: 60_000, interval: 100 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{apps,libs,test/layout}/**/*.test.ts'],
          testTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: {
          name: 'system',
          include: ['test/system/**/*.test.ts'],
          ...againstServices,
        },
      },
      {
        extends: true,
        test: {
          name: 'browser',
          include: ['test/browser/**/*.test.ts'],
          ...againstServices,
          globalSetup: 'test/browser/support/global-setup.ts',
          // Playwright takes a second to load, and these files share no state.
          isolate: false,
        },
      },
      {
        extends: true,
        test: {
          name: 'services',
          include: ['test/services/**/*.test.ts'],
          ...againstServices,
          globalSetup: ['test/services/support/programs.ts', againstServices.globalSetup],
        },
      },
      {
        extends: true,
        test: { name: 'corpus', include: ['test/corpus/**/*.test.ts'], ...againstServices },
      },
      {
        extends: true,
        test: {
          name: 'deploy',
          include: ['test/deploy/**/*.test.ts'],
          testTimeout: 400_000,
          hookTimeout: 400_000,
        },
      },
      {
        extends: true,
        test: { name: 'faults', include: ['test/faults/**/*.test.ts'], hookTimeout: 120_000 },
      },
    ],
  },
});
