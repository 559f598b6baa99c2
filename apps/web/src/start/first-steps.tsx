import { Terminal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Project } from '#protocol';
import { ImportResults } from '../import/import-results';
import { BASE_PATH, IS_LOCAL } from '../shell/environment';
import { Empty } from '../ui/states';
import { Copyable, Note } from '../ui/text';

export function FirstSteps({ title, project }: { title: string; project?: Project }): ReactNode {
  return (
    <Empty icon={Terminal} title={title}>
      {!IS_LOCAL && (
        <>
          <ImportResults project={project} />
          <Note>
            Or connect the CLI, and import them from the repository that holds your tests.
          </Note>
          <Copyable text={`rookery login --url ${location.origin}${BASE_PATH}`} />
          <Copyable text="rookery import results.json" />
          <Note>In a Rook workspace, upload what is there.</Note>
          <Copyable text="rookery sync" />
          <Copyable text="rookery runs sync" />
        </>
      )}
      <Note>With no tests yet, write a starter suite and run it.</Note>
      <Copyable text="rookery init" />
      <Copyable text="rookery run" />
    </Empty>
  );
}
