import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, body } from '../api/client';
import { useRun } from '../run/run-context';
import { useCan } from '../shell/session';
import { ConfirmButton } from '../ui/dialogs';
import { links } from '../ui/links';
import { Section } from '../ui/page';
import { Empty } from '../ui/states';
import { Copyable, Note } from '../ui/text';
import { DecisionsTable } from './decisions-table';

export function NoDecisions(): ReactNode {
  return (
    <Empty icon={ShieldCheck} title="No gate decisions yet">
      <Note>In CI, this passes or blocks a release and keeps a signed record.</Note>
      <Copyable text="rookery gate --attestation attestation.json" />
    </Empty>
  );
}

export function GateTab(): ReactNode {
  const run = useRun();
  const navigate = useNavigate();
  async function decide(): Promise<void> {
    const decision = await body(
      api.POST('/v1/runs/{run}/decisions', {
        params: { path: { run: run.id } },
        body: { revision: run.revision },
      }),
    );
    await navigate(links.decision(decision.id));
  }
  const ask = useCan('gate:decide') && (
    <ConfirmButton
      primary
      label="Ask the gate"
      title="Ask the gate"
      action="Decide"
      onSubmit={decide}
    >
      The project's policy is applied to this revision. The decision is signed, and stays on record.
    </ConfirmButton>
  );
  return (
    <Section title="Gate decisions" actions={ask}>
      <DecisionsTable
        project={run.project_id}
        query={{ subject: run.id }}
        empty={<NoDecisions />}
      />
    </Section>
  );
}
