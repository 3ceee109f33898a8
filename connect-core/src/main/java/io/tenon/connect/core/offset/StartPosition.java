package io.tenon.connect.core.offset;

/**
 * Where a partition starts, unless the database has an offset of its own.
 *
 * @param beginning the first offset that retention has left in the partition
 * @param topicIsKnown whether a topic ID proves that the database's state belongs to this topic
 */
public record StartPosition(long offset, long beginning, boolean topicIsKnown) {}
