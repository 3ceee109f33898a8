package io.tenon.connect.sql.streams;

/** Whether the stream thread has read any source record since its last commit. */
final class UncommittedInput {
  boolean exists;
}
