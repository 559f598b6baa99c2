import { type ReactNode, useState } from 'react';
import {
  type Budget,
  BudgetScope,
  type BudgetSettings,
  CreditsText,
  DEFAULT_THRESHOLDS,
  formatCredits,
  Thresholds,
} from '#protocol';
import { api } from '../../api/client';
import { getWholeList, useWholeList } from '../../api/lists';
import { FormDialog } from '../../ui/dialogs';
import { readField, splitList, useFields } from '../../ui/fields';
import { NativeSelect, TextInput } from '../../ui/inputs';
import { nameOf } from '../people/roles';
import { type Choice, useProjectChoices } from '../projects';

interface Scope {
  label: string;
  set: (subject: string, body: BudgetSettings) => Promise<unknown>;
  remove: (subject: string) => Promise<unknown>;
}

const OF_PROJECT = '/v1/projects/{project}/budget';
const OF_MEMBER = '/v1/members/{member}/budget';
const OF_TOKEN = '/v1/tokens/{token}/budget';

export const SCOPES: Record<BudgetScope, Scope> = {
  org: {
    label: 'Organisation',
    set: (_, body) => api.PUT('/v1/budgets/org', { body }),
    remove: () => api.DELETE('/v1/budgets/org'),
  },
  project: {
    label: 'Project',
    set: (project, body) => api.PUT(OF_PROJECT, { params: { path: { project } }, body }),
    remove: (project) => api.DELETE(OF_PROJECT, { params: { path: { project } } }),
  },
  member: {
    label: 'Member',
    set: (member, body) => api.PUT(OF_MEMBER, { params: { path: { member } }, body }),
    remove: (member) => api.DELETE(OF_MEMBER, { params: { path: { member } } }),
  },
  token: {
    label: 'Token or CI trust',
    set: (token, body) => api.PUT(OF_TOKEN, { params: { path: { token } }, body }),
    remove: (token) => api.DELETE(OF_TOKEN, { params: { path: { token } } }),
  },
};

export function BudgetDialog({ current }: { current?: Budget }): ReactNode {
  const [scope, setScope] = useState(current?.scope ?? 'org');
  const [subject, setSubject] = useState(current?.subject_id ?? '');
  const subjects = useSubjects(current ? 'org' : scope);
  const { changed, field } = useFields(toFields(current));

  async function save(): Promise<void> {
    // The route replaces both settings, so the one that was not changed is sent as it is now.
    const latest = current && (await findLatest(current));
    const { limit, thresholds } = { ...toFields(latest), ...changed };
    await SCOPES[scope].set(subject, {
      limit: readField('limit', CreditsText, limit),
      thresholds: readField('thresholds', Thresholds, splitList(thresholds, /[\s,%]/).map(Number)),
    });
  }

  return (
    <FormDialog
      title={current ? `Budget of ${current.subject_name}` : 'Set a budget'}
      action="Save budget"
      done="The budget is set."
      onSubmit={save}
    >
      {!current && (
        <NativeSelect
          label="Applies to"
          data={BudgetScope.options.map((value) => ({ value, label: SCOPES[value].label }))}
          value={scope}
          onChange={({ target }) => {
            setScope(BudgetScope.parse(target.value));
            setSubject('');
          }}
        />
      )}
      {subjects && (
        <NativeSelect
          required
          label={SCOPES[scope].label}
          data={['', ...subjects]}
          value={subject}
          onChange={({ target }) => setSubject(target.value)}
        />
      )}
      <TextInput
        required
        inputMode="decimal"
        label="Credits a month"
        description="0 stops all spending."
        {...field('limit')}
      />
      <TextInput
        label="Warn at"
        description="Percentages, such as 50, 80."
        {...field('thresholds')}
      />
    </FormDialog>
  );
}

function toFields(budget?: Budget): { limit: string; thresholds: string } {
  return {
    limit: budget ? formatCredits(budget.limit) : '',
    thresholds: (budget?.thresholds ?? DEFAULT_THRESHOLDS).join(', '),
  };
}

async function findLatest(budget: Budget): Promise<Budget> {
  const budgets = await getWholeList('/v1/budgets', {});
  const isSame = ({ scope, subject_id: subject }: Budget): boolean =>
    scope === budget.scope && subject === budget.subject_id;
  return budgets.find(isSame) ?? budget;
}

function useSubjects(scope: BudgetScope): Choice[] | null {
  const ofToken = { enabled: scope === 'token' };
  const project = useProjectChoices();
  const members = useWholeList('/v1/members', {}, { enabled: scope === 'member' }).data;
  const tokens = useWholeList('/v1/tokens', { query: { state: 'active' } }, ofToken).data ?? [];
  const trusts = useWholeList('/v1/ci/trusts', {}, ofToken).data ?? [];
  return {
    org: null,
    project,
    member: (members ?? []).map((member) => ({ value: member.id, label: nameOf(member) })),
    token: [
      ...tokens.map(({ id, name, maker }) => ({ value: id, label: `${name} (${maker.name})` })),
      ...trusts.map(({ id, name }) => ({ value: id, label: `${name} (CI trust)` })),
    ],
  }[scope];
}
