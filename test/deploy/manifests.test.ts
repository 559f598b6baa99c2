import { loadAll } from 'js-yaml';
import { beforeAll, describe, expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { mustRun, ROOT } from '../support/processes.ts';
import { readCompose, runTool } from './tools.ts';

describe('package.json', () => {
  // With one of these, npm installs a git URL a second time in its temporary clone. A global install
  // is then left as a link to that clone, which npm deletes.
  it('has no script that makes npm prepare a git URL', () => {
    const preparing = /^(build|prepare|prepack|(pre|post)?install)$/;
    expect(Object.keys(manifest.scripts).filter((name) => preparing.test(name))).toEqual([]);
  });

  it('has no runtime dependency, since the bundles hold them all', () => {
    expect(manifest, 'Add packages with --save-dev').not.toHaveProperty('dependencies');
  });
});

describe('the Dockerfile', () => {
  it('passes its linter', async () => {
    expect(await mustRun('dockerfile-utils', ['lint', 'Dockerfile'], { cwd: ROOT })).toBe('');
  });
});

describe('docker-compose.yml', () => {
  it('publishes the API alone, on loopback', async () => {
    const { services } = await readCompose();
    const published = Object.entries(services).flatMap(([name, { ports = [] }]) =>
      ports.map(({ host_ip }) => [name, host_ip]),
    );
    expect(published).toEqual([['api', '127.0.0.1']]);
  });

  it('has no default for a secret', async () => {
    await expect(runTool('docker-compose', ['--env-file=/dev/null', 'config'])).rejects.toThrow(
      /required variable/,
    );
  });
});

describe('k8s/', () => {
  let objects;
  const ofKind = (...kinds) => objects.filter(({ kind }) => kinds.includes(kind));
  const selected = (labels) =>
    ofKind('Deployment')
      .filter(({ spec }) =>
        Object.entries(labels).every(
          ([key, value]) => spec.template.metadata.labels[key] === value,
        ),
      )
      .map(({ metadata }) => metadata.name);

  beforeAll(async () => {
    objects = loadAll(await runTool('kustomize', ['build', 'k8s']));
  });

  it("matches Kubernetes' schemas", async () => {
    expect(objects.length).toBeGreaterThan(10);
    for (const object of objects) {
      const models = await import(`kubernetes-models/${object.apiVersion}`);
      expect(() => new models[object.kind](object).validate(), object.kind).not.toThrow();
    }
  });

  it('restricts and bounds every pod', () => {
    const pods = ofKind('Deployment', 'Job').map(({ spec }) => spec.template.spec);
    const container = {
      securityContext: { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
      resources: { requests: { cpu: expect.any(String) }, limits: { memory: expect.any(String) } },
    };
    expect(pods).toMatchObject(
      Array(3).fill({ securityContext: { runAsNonRoot: true }, containers: [container] }),
    );
  });

  it('points each selector and reference at what it is for', () => {
    const both = ['rookery-api', 'rookery-worker'];
    const [service] = ofKind('Service');
    const [{ spec: ingress }] = ofKind('Ingress');
    expect(selected(service.spec.selector)).toEqual(['rookery-api']);
    expect(ingress.ingressClassName).toMatch(/^[a-z][\w-]*$/);
    expect(ingress.rules[0].http.paths[0].backend.service.name).toBe(service.metadata.name);
    expect(selected(ofKind('NetworkPolicy')[0].spec.podSelector.matchLabels)).toEqual(both);
    const budgets = ofKind('PodDisruptionBudget');
    expect(budgets.flatMap(({ spec }) => selected(spec.selector.matchLabels))).toEqual(both);
    const scalers = ofKind('HorizontalPodAutoscaler');
    expect(scalers.map(({ spec }) => spec.scaleTargetRef.name)).toEqual(both);
  });
});
