package io.tenon.connect.transforms.query;

import io.tenon.connect.core.cluster.TopicAdmin;
import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.time.Clock;

/** What a task knows of a topic that it reads. */
final class SourceTopic {
  final String name;
  final String id;

  int partitionCount;

  /**
   * A lower bound of the number of partitions that the topic had when its unread records were
   * written. If this is less than {@link #partitionCount}, those records must be merged by
   * timestamp. It is stored with each offset, and is 0 while it is unknown.
   */
  int orderedCount;

  private final Clock clock;
  private long confirmedAt;

  SourceTopic(TopicAdmin.Topic topic, int ordered, Clock clock) {
    name = topic.name();
    id = topic.id();
    partitionCount = topic.partitionCount();
    this.orderedCount = ordered;
    this.clock = clock;
    confirmedAt = clock.nanoTime();
  }

  boolean hasGrown() {
    return orderedCount > 0 && orderedCount < partitionCount;
  }

  boolean mayHaveGrown() {
    return orderedCount == 0;
  }

  void markGrown() {
    orderedCount = 1;
  }

  /** Records that every unread record was written after the topic last grew. */
  void markOrdered() {
    orderedCount = partitionCount;
  }

  /**
   * Describes the topic again, unless the last description is younger than {@code maxAgeNanos}, and
   * returns whether the topic has gained partitions. Throws if the topic is missing or has been
   * recreated.
   */
  boolean refresh(TopicAdmin admin, long maxAgeNanos) {
    long now = clock.nanoTime();
    if (now - confirmedAt < maxAgeNanos) {
      return false;
    }
    TopicAdmin.Topic found = admin.find(name);
    if (found == null) {
      throw new OutageException("the topic " + name + " is not there", null);
    } else if (!found.id().equals(id)) {
      throw QueryOffsets.topicRecreated(name);
    }
    confirmedAt = now;
    int before = partitionCount;
    // A broker that is behind the others may not know the latest partitions yet.
    partitionCount = Math.max(before, found.partitionCount());
    return partitionCount > before;
  }
}
