import { Button, Card, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import {
  AutoJudgeMode,
  type AutoJudging,
  CreditsText,
  formatCredits,
  type JudgeModel,
  type JudgeModelTest,
} from '#protocol';
import { api, body } from '../../api/client';
import { get, useAction, useGet } from '../../api/queries';
import { useCan } from '../../shell/session';
import { ConfirmButton, DialogButton, FormDialog } from '../../ui/dialogs';
import { readField, useFields } from '../../ui/fields';
import { count } from '../../ui/format';
import { NativeSelect, TextInput } from '../../ui/inputs';
import { Facts, Section } from '../../ui/page';
import { Empty, ErrorNotice, Loaded } from '../../ui/states';
import { Notice, type Tone } from '../../ui/status';
import { Note } from '../../ui/text';
import { ForProject } from '../projects';
import { ModelDialog, PROVIDERS } from './model-dialog';

const AUTO_PATH = '/v1/projects/{project}/judging/auto';
const MODES: Record<AutoJudgeMode, string> = {
  off: 'None',
  unjudged: 'Those that lack a verdict',
  all: 'All',
};

const TEST_RESULTS: Record<JudgeModelTest['status'], { tone: Tone; title: string }> = {
  passed: { tone: 'good', title: 'The model answers' },
  failed: { tone: 'bad', title: 'The test failed' },
  inconclusive: { tone: 'warn', title: 'The test could not tell' },
};

export function JudgePage(): ReactNode {
  const inUse = useGet('/v1/judge-model', {});
  return (
    <>
      <Loaded query={inUse}>{({ model }) => <Model model={model} />}</Loaded>
      <Section title="Judging on sync" about="It spends credits, within the budgets.">
        <ForProject>{({ id }) => <Auto project={id} />}</ForProject>
      </Section>
    </>
  );
}

function Model({ model }: { model: JudgeModel | null }): ReactNode {
  const own = model?.source === 'org' ? model : null;
  const test = useAction(() => body(api.POST('/v1/judge-model/test')));
  const actions = (
    <Group gap="xs">
      {model && (
        <Button size="xs" variant="default" loading={test.isPending} onClick={() => test.mutate()}>
          Test
        </Button>
      )}
      {own && (
        <ConfirmButton
          danger
          label="Forget"
          title="Forget this model and its key?"
          action="Forget model"
          onSubmit={() => api.DELETE('/v1/judge-model').then(test.reset)}
        >
          <Text size="sm">The operator's model judges from then on, if there is one.</Text>
        </ConfirmButton>
      )}
      <DialogButton primary label={own ? 'Change model' : 'Use your own model'}>
        <ModelDialog current={own} onSaved={test.mutate} />
      </DialogButton>
    </Group>
  );
  return (
    <Section
      title="Model"
      about="It decides the criteria that no exact check can. Evidence is sent to it."
      actions={useCan('judge:manage') && actions}
    >
      <ErrorNotice error={test.error} />
      {test.data && (
        <Notice {...TEST_RESULTS[test.data.status]}>
          <span className="evidence">{test.data.problem}</span>
        </Notice>
      )}
      {model ? (
        <Card>
          <Facts
            facts={{
              Model: model.model,
              'Chosen by': own ? 'This organisation' : "The server's operator",
              Protocol: PROVIDERS[model.provider],
              Address: model.url,
              Key: model.has_key ? 'Stored, and never shown' : 'None',
              Price: `${model.input_price} credits in and ${model.output_price} out, per million tokens`,
              'Counts against': model.draws_on_balance ? 'The balance and budgets' : 'Budgets only',
              'Reasoning effort': model.effort ?? "The provider's default",
              Limits: `${count(model.max_input_bytes)} bytes in, ${count(model.max_output_tokens)} tokens out`,
            }}
          />
        </Card>
      ) : (
        <Empty title="No model is set">
          <Note>Exact checks still run. Criteria that need a model stay unable to verify.</Note>
        </Empty>
      )}
    </Section>
  );
}

function Auto({ project }: { project: string }): ReactNode {
  const mayManage = useCan('judge:manage');
  return (
    <Loaded query={useGet(AUTO_PATH, { path: { project } })}>
      {(auto) => (
        <Card>
          <Group justify="space-between" align="start" wrap="nowrap">
            <Facts
              facts={{
                'Runs judged': MODES[auto.mode],
                Limit:
                  auto.budget === null ? 'None' : `${formatCredits(auto.budget)} credits a run`,
              }}
            />
            {mayManage && (
              <DialogButton label="Change">
                <AutoDialog project={project} auto={auto} />
              </DialogButton>
            )}
          </Group>
        </Card>
      )}
    </Loaded>
  );
}

function toFields({ mode, budget }: AutoJudging): { mode: string; budget: string } {
  return { mode, budget: budget === null ? '' : formatCredits(budget) };
}

function AutoDialog({ project, auto }: { project: string; auto: AutoJudging }): ReactNode {
  const { changed, field } = useFields(toFields(auto));
  async function save(): Promise<void> {
    const params = { path: { project } };
    // The route replaces both settings, so the one that was not changed is sent as it is now.
    const { mode, budget } = { ...toFields(await get(AUTO_PATH, params)), ...changed };
    await api.PUT(AUTO_PATH, {
      params,
      body: {
        mode: AutoJudgeMode.parse(mode),
        budget: budget ? readField('budget', CreditsText, budget) : null,
      },
    });
  }
  return (
    <FormDialog title="Judging on sync" action="Save" onSubmit={save}>
      <NativeSelect
        label="Runs to judge"
        data={Object.entries(MODES).map(([value, label]) => ({ value, label }))}
        {...field('mode')}
      />
      <TextInput
        label="Most credits a run"
        description="Empty for no limit."
        {...field('budget')}
      />
    </FormDialog>
  );
}
