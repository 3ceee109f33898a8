package io.tenon.connect.core.offset;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The text that a sink commits to Kafka with each offset. Kafka's tools and Connect's REST API
 * write an offset with no text, so an offset without it has been moved by someone else.
 *
 * @param firstPartitions the number of partitions that the topic had when the sink first read this
 *     partition
 * @param partitions a number of partitions such that this partition's records from before the topic
 *     had that many are all written
 * @param written while the topic has more partitions than that, an offset before which all records
 *     are written. Unlike the committed offset, it passes transaction markers
 * @param version the last version that {@link RecordVersions} gave before the offset, or -1
 */
record CommitMetadata(
    Authority authority,
    String clusterId,
    String topicId,
    int firstPartitions,
    int partitions,
    long written,
    long version) {
  private static final int FORMAT = 1;
  private static final Pattern ANY_FORMAT = Pattern.compile("tenon/(\\d{1,9}) .*");
  private static final Pattern TEXT =
      Pattern.compile(
          "tenon/1 authority=(kafka|database|undecided) topic=(\\S*) partitions=(\\d+),(\\d+)"
              + " written=(\\d+) version=(-?\\d+) cluster=(.*)");

  /** Who knows how far the partition has been written. */
  enum Authority {
    KAFKA,
    /** The database may be ahead of the committed offset. */
    DATABASE,
    /** A task has stopped to ask, and the answer will be an offset that is altered or reset. */
    UNDECIDED
  }

  /** Null unless a sink has committed the offset. */
  static @Nullable CommitMetadata of(@Nullable OffsetAndMetadata committed) {
    String text = committed == null ? "" : committed.metadata();
    Matcher fields = TEXT.matcher(text);
    if (fields.matches()) {
      return new CommitMetadata(
          Authority.valueOf(fields.group(1).toUpperCase(Locale.ROOT)),
          fields.group(7),
          fields.group(2),
          Integer.parseInt(fields.group(3)),
          Integer.parseInt(fields.group(4)),
          Long.parseLong(fields.group(5)),
          Long.parseLong(fields.group(6)));
    }
    Matcher other = ANY_FORMAT.matcher(text);
    if (other.matches() && Integer.parseInt(other.group(1)) > FORMAT) {
      throw new MisconfigurationException(
          "the connector's offsets in Kafka have metadata of format "
              + other.group(1)
              + ", and this version knows only "
              + FORMAT
              + "; upgrade the sink");
    }
    return null;
  }

  /**
   * Whether the offset is of this very topic. Brokers that give no IDs leave no way to doubt it.
   */
  boolean isOf(WorkerConsumer.Topic topic) {
    return clusterId.equals(topic.clusterId())
        && (topicId.equals(topic.id()) || topicId.isEmpty() || topic.id().isEmpty());
  }

  /**
   * Whether the offset is of a deleted topic of the same name. An offset from another cluster is
   * not: a mirroring tool has translated it for this topic, and copied the metadata.
   */
  boolean isOfDeletedTopic(WorkerConsumer.Topic topic) {
    return clusterId.equals(topic.clusterId()) && !isOf(topic);
  }

  CommitMetadata withPartitions(int count) {
    return new CommitMetadata(
        authority, clusterId, topicId, firstPartitions, count, written, version);
  }

  CommitMetadata withWritten(long offset) {
    return new CommitMetadata(
        authority, clusterId, topicId, firstPartitions, partitions, offset, version);
  }

  CommitMetadata withVersion(long last) {
    return new CommitMetadata(
        authority, clusterId, topicId, firstPartitions, partitions, written, last);
  }

  OffsetAndMetadata at(long offset) {
    return new OffsetAndMetadata(
        offset,
        String.format(
            Locale.ROOT,
            "tenon/%d authority=%s topic=%s partitions=%d,%d written=%d version=%d cluster=%s",
            FORMAT,
            authority.name().toLowerCase(Locale.ROOT),
            topicId,
            firstPartitions,
            partitions,
            written,
            version,
            clusterId));
  }
}
