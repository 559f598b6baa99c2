import { Anchor, Breadcrumbs, Card, Group, Stack, Text, Title } from '@mantine/core';
import { createContext, Fragment, type ReactNode } from 'react';
import { Link, NavLink } from 'react-router';
import { Caption, Note } from './text';

export interface Place {
  label: string;
  to: string;
  /** For a tab: it is current only at exactly its address. */
  end?: boolean;
}

interface PageProps {
  title: string;
  crumbs?: Place[];
  badges?: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
  tabs?: Place[];
  children: ReactNode;
}

export function Page({
  title,
  crumbs,
  badges,
  about,
  actions,
  tabs,
  children,
}: PageProps): ReactNode {
  return (
    <Stack>
      <title>{`${title} · Rookery`}</title>
      <Stack gap={6}>
        {crumbs && (
          <nav aria-label="Breadcrumbs">
            <Breadcrumbs separatorMargin={6} style={{ flexWrap: 'wrap', rowGap: 8 }}>
              {crumbs.map(({ label, to }) => (
                <Anchor key={to} component={Link} to={to} c="dimmed" truncate maw={320} lh={1.6}>
                  {label}
                </Anchor>
              ))}
            </Breadcrumbs>
          </nav>
        )}
        <Group justify="space-between" gap="xs">
          <Group gap="xs">
            <Title order={1} className="evidence" lineClamp={3}>
              {title}
            </Title>
            {badges}
          </Group>
          <Group gap="xs">{actions}</Group>
        </Group>
        {about && (
          <Text component="div" size="sm" c="dimmed" className="evidence">
            {about}
          </Text>
        )}
      </Stack>
      {tabs && <LinkTabs label="Sections" tabs={tabs} />}
      {children}
    </Stack>
  );
}

/** A ref for the links of a menu that scrolls sideways on a narrow screen. */
export function revealCurrent(link: HTMLAnchorElement | null): void {
  if (link?.ariaCurrent) link.closest('nav')?.scrollTo({ left: link.offsetLeft - innerWidth / 3 });
}

export function LinkTabs({ label, tabs }: { label: string; tabs: Place[] }): ReactNode {
  return (
    <nav className="link-tabs" aria-label={label}>
      {tabs.map((tab) => (
        <NavLink key={tab.to} to={tab.to} end={tab.end} ref={revealCurrent} preventScrollReset>
          {tab.label}
        </NavLink>
      ))}
    </nav>
  );
}

export const SectionTitle = createContext<string | undefined>(undefined);

export function Section({
  title,
  about,
  actions,
  children,
}: {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <Stack component="section" gap="xs" aria-label={title} miw={0}>
      <Group justify="space-between" gap="xs">
        <div>
          <Title order={2}>{title}</Title>
          {about && <Note>{about}</Note>}
        </div>
        {actions}
      </Group>
      <SectionTitle value={title}>{children}</SectionTitle>
    </Stack>
  );
}

/** Names and values. One without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  const shown = Object.entries(facts).filter(([, value]) => value === 0 || Boolean(value));
  return (
    <dl className="facts">
      {shown.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

/** One figure. Put several in a `<div className="stats">`. */
export function Stat({
  label,
  value,
  note,
}: {
  label: string;
  value: ReactNode;
  note?: ReactNode;
}): ReactNode {
  return (
    <Card padding="sm" role="group" aria-label={label}>
      <Caption fw={600}>{label}</Caption>
      <Text component="div" fz={24} fw={650} lh={1.4}>
        {value}
      </Text>
      <Text component="div" size="xs" c="dimmed">
        {note}
      </Text>
    </Card>
  );
}

export function TextLink({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return (
    <Anchor component={Link} to={to} fw={500}>
      {children}
    </Anchor>
  );
}
