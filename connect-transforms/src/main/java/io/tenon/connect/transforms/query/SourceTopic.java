package io.tenon.connect.transforms.query;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.transforms.kafka.TopicAdmin;

/** What a task knows of a topic that it reads. */
final class SourceTopic {
  final String name;
  final String id;

  /** How many partitions it has. */
  int partitionCount;

  /**
   * How many it had when the records that are yet to be read were written, at the least. It is
   * stored with each offset, and is 0 while it is not known.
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

  /** No record that is yet to be read was written before the topic last grew. */
  void markOrdered() {
    orderedCount = partitionCount;
  }

  /**
   * Asks for the topic, unless that was done this recently, and returns whether it has gained
   * partitions since. Throws if it is gone, or has been created anew.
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
