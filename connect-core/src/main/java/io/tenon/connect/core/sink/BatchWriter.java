package io.tenon.connect.core.sink;

/** Takes batches from the buffer to one kind of store. */
interface BatchWriter {
  /** Waits for a batch, and writes it. */
  void writeNext() throws InterruptedException;
}
