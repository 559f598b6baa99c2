import type { RouteObject } from 'react-router';
import { lazyRoute } from '../shell/lazy-page';

export const receiptRoutes: RouteObject[] = [
  lazyRoute('projects/:project/receipts', () => import('./receipts-page'), 'ReceiptsPage'),
  lazyRoute('receipts/import', () => import('./import-page'), 'ImportPage'),
  lazyRoute('receipts/:receipt', () => import('./receipt-page'), 'ReceiptPage'),
  lazyRoute('receipts/:receipt/comparison', () => import('./comparison-page'), 'ComparisonPage'),
];
