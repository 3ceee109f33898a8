package io.tenon.connect.core.offset;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.offset.KeyFormats.KeyFormatState;
import io.tenon.connect.core.worker.WorkerConsumer;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The metadata that a sink commits to Kafka with each offset. Kafka's tools and Connect's REST API
 * commit offsets with no metadata, so an offset without it was set by someone else.
 *
 * @param firstPartitions the topic's partition count when the sink first read this partition
 * @param partitions the partition count that this partition has caught up with: all its records
 *     from before the topic grew to that count are written
 * @param written if other partitions may have to wait for this one, an offset before which all
 *     records are written. Unlike the committed offset, it advances past transaction markers
 * @param version the last version that {@link RecordVersions} gave before the committed offset, or
 *     -1
 * @param progress null unless the connector has other tasks, to which this task has published it
 * @param truncate null unless the topic has several partitions and has had a truncate. Only then is
 *     the metadata of format 2
 * @param key the format of the partition's keys, which the text leaves out while it is unknown
 */
record CommitMetadata(
    Authority authority,
    String clusterId,
    String topicId,
    int firstPartitions,
    int partitions,
    long written,
    long version,
    @Nullable PartitionProgress progress,
    @Nullable TruncateState truncate,
    KeyFormatState key) {
  private static final int FORMAT = 2;
  private static final Pattern ANY_FORMAT = Pattern.compile("tenon/(\\d{1,9}) .*");
  private static final Pattern TEXT =
      Pattern.compile(
          "tenon/(?:1|2 truncate=(\\S+))"
              + " authority=(kafka|database|undecided) topic=(\\S*) partitions=(\\d+),(\\d+)"
              + " written=(\\d+) version=(-?\\d+)(?: progress=("
              + PartitionProgress.PATTERN
              + "))?(?: key=("
              + KeyFormatState.PATTERN
              + "))? cluster=(.*)");

  /** Which system knows how far the partition has been written. */
  enum Authority {
    KAFKA,
    /** The database may be ahead of the committed offset. */
    DATABASE,
    /**
     * A task has failed with an {@link AmbiguousStart}, and the user must alter or reset the
     * offset.
     */
    UNDECIDED
  }

  /** A copy of the components that change while a task has the partition. */
  private static final class Changeable {
    int partitions;
    long written;
    long version;
    @Nullable PartitionProgress progress;
    @Nullable TruncateState truncate;
    KeyFormatState key;

    Changeable(CommitMetadata from) {
      partitions = from.partitions;
      written = from.written;
      version = from.version;
      progress = from.progress;
      truncate = from.truncate;
      key = from.key;
    }
  }

  CommitMetadata(
      Authority authority,
      String clusterId,
      String topicId,
      int firstPartitions,
      int partitions,
      long written,
      long version,
      @Nullable PartitionProgress progress) {
    this(
        authority,
        clusterId,
        topicId,
        firstPartitions,
        partitions,
        written,
        version,
        progress,
        null,
        KeyFormatState.UNKNOWN);
  }

  /** Returns null unless a sink committed the offset. */
  static @Nullable CommitMetadata of(@Nullable OffsetAndMetadata committed) {
    String text = committed == null ? "" : committed.metadata();
    Matcher fields = TEXT.matcher(text);
    if (fields.matches()) {
      return new CommitMetadata(
          Authority.valueOf(fields.group(2).toUpperCase(Locale.ROOT)),
          fields.group(10),
          fields.group(3),
          Integer.parseInt(fields.group(4)),
          Integer.parseInt(fields.group(5)),
          Long.parseLong(fields.group(6)),
          Long.parseLong(fields.group(7)),
          fields.group(8) == null ? null : PartitionProgress.parse(fields.group(8)),
          fields.group(1) == null ? null : TruncateState.parse(fields.group(1)),
          fields.group(9) == null ? KeyFormatState.UNKNOWN : KeyFormatState.parse(fields.group(9)));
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
   * Whether the offset belongs to this topic, and not to another of the same name. If the brokers
   * give topics no IDs, only the cluster is compared.
   */
  boolean isOf(WorkerConsumer.Topic topic) {
    return clusterId.equals(topic.clusterId())
        && (topicId.equals(topic.id()) || topicId.isEmpty() || topic.id().isEmpty());
  }

  /**
   * Whether the offset belongs to a deleted topic of the same name. This is false for an offset
   * from another cluster, because a mirroring tool has translated that offset for this topic and
   * copied its metadata.
   */
  boolean isOfDeletedTopic(WorkerConsumer.Topic topic) {
    return clusterId.equals(topic.clusterId()) && !isOf(topic);
  }

  CommitMetadata withPartitions(int count) {
    return changed(copy -> copy.partitions = count);
  }

  CommitMetadata withWritten(long offset) {
    return changed(copy -> copy.written = offset);
  }

  CommitMetadata withVersion(long last) {
    return changed(copy -> copy.version = last);
  }

  CommitMetadata withProgress(PartitionProgress latest) {
    return changed(copy -> copy.progress = latest);
  }

  CommitMetadata withTruncate(@Nullable TruncateState state) {
    return changed(copy -> copy.truncate = state);
  }

  CommitMetadata withKey(KeyFormatState state) {
    return changed(copy -> copy.key = state);
  }

  private CommitMetadata changed(Consumer<Changeable> change) {
    Changeable copy = new Changeable(this);
    change.accept(copy);
    return new CommitMetadata(
        authority,
        clusterId,
        topicId,
        firstPartitions,
        copy.partitions,
        copy.written,
        copy.version,
        copy.progress,
        copy.truncate,
        copy.key);
  }

  OffsetAndMetadata at(long offset) {
    return new OffsetAndMetadata(
        offset,
        String.format(
            Locale.ROOT,
            "tenon/%s authority=%s topic=%s partitions=%d,%d written=%d version=%d%s%s cluster=%s",
            truncate == null ? "1" : "2 truncate=" + truncate.text(),
            authority.name().toLowerCase(Locale.ROOT),
            topicId,
            firstPartitions,
            partitions,
            written,
            version,
            progress == null ? "" : " progress=" + progress.text(),
            key.equals(KeyFormatState.UNKNOWN) ? "" : " key=" + key.text(),
            clusterId));
  }
}
