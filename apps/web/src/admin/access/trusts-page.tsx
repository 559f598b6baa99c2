import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { CiTrust } from '#protocol';
import { api } from '../../api/client';
import { ConfirmButton, DialogButton } from '../../ui/dialogs';
import { Facts, Section } from '../../ui/page';
import { PagedTable } from '../../ui/paged';
import { Empty } from '../../ui/states';
import { ACTIONS } from '../../ui/table';
import { Time } from '../../ui/text';
import { describeProjects, Scopes } from './grant';
import { TrustDialog } from './trust-dialog';

export function TrustsPage(): ReactNode {
  return (
    <Section
      title="Trusted jobs"
      about="A GitHub or GitLab job that matches trades its OIDC token for a short one, so no secret is stored in CI."
      actions={
        <DialogButton primary label="Trust a repository">
          <TrustDialog />
        </DialogButton>
      }
    >
      <PagedTable
        path="/v1/ci/trusts"
        params={{}}
        empty={<Empty title="No job is trusted yet" />}
        columns={[
          { title: 'Name', cell: ({ name }) => <b className="evidence">{name}</b> },
          { title: 'Conditions', width: '38%', cell: (trust) => <Conditions {...trust} /> },
          { title: 'Projects', cell: ({ projects }) => describeProjects(projects) },
          { title: 'Permissions', cell: ({ scopes }) => <Scopes scopes={scopes} /> },
          { title: 'Lasts', cell: (trust) => `${trust.lifetime_minutes}\u00a0min` },
          { title: 'Last used', cell: (trust) => <Time at={trust.last_used_at} /> },
          { ...ACTIONS, cell: (row) => <Remove {...row} /> },
        ]}
      />
    </Section>
  );
}

function Conditions(trust: CiTrust): ReactNode {
  return (
    <Facts
      facts={{
        ...trust.claims,
        Repository: trust.repository,
        Ref: trust.ref ?? 'Any',
        Environment: trust.environment,
        Issuer: trust.issuer,
        Audience: trust.audience,
      }}
    />
  );
}

function Remove({ id, name }: CiTrust): ReactNode {
  return (
    <ConfirmButton
      danger
      label="Remove"
      title={`Stop trusting ${name}?`}
      action="Remove trust"
      onSubmit={() => api.DELETE('/v1/ci/trusts/{trust}', { params: { path: { trust: id } } })}
    >
      <Text size="sm">The tokens that it gave end too, even in a job that is running.</Text>
    </ConfirmButton>
  );
}
