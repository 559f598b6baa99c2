// The entry point of a thread of `GradingThreads`.
import { parentPort } from 'node:worker_threads';
import { gradeReceipt, type GradingTask } from './grade-receipt.js';

parentPort?.on('message', (task: GradingTask) => parentPort?.postMessage(gradeReceipt(task)));
