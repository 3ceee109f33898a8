package io.tenon.connect.core.offset;

/**
 * Where a partition starts, unless the database has an offset of its own.
 *
 * @param beginning the first offset that the partition still has
 * @param topicIsKnown whether a topic ID proves that what the database has came from this topic
 */
public record StartPosition(long offset, long beginning, boolean topicIsKnown) {}
