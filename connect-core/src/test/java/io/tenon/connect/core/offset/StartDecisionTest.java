package io.tenon.connect.core.offset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.cdc.TruncatePoint;
import io.tenon.connect.core.offset.KeyFormats.KeyFormatState;
import io.tenon.connect.core.store.StoredPartition;
import io.tenon.connect.core.store.StoredPartition.History;
import io.tenon.connect.core.worker.WorkerConsumer.Topic;
import java.math.BigInteger;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a partition starts, for each thing that Kafka and the database can say of it. */
class StartDecisionTest {
  private static final Topic TOPIC = new Topic("here", "now", 3);
  private static final String FORMAT_1 =
      "tenon/1 authority=%s topic=%s partitions=2,3 written=4 version=77 cluster=%s";

  /** The database has written up to offset 10. No history stands for {@code at_least_once}. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          8  | database  | now    | here  | CONFIRMED        | RESUME
          12 | database  | now    | here  | CONFIRMED        | RESUME
          8  | database  | now    | here  | NONE             | RESUME
          8  | database  | now    | here  | UNCONFIRMED      | RESUME
          8  | database  | now    | here  |                  | RESUME
          8  | kafka     | now    | here  |                  | RESUME
          8  | database  | now    | here  | OF_ANOTHER_TOPIC | NAME_SHARED
          12 | kafka     | now    | here  | CONFIRMED        | AT_KAFKAS_OFFSET
          10 | undecided | now    | here  | CONFIRMED        | OFFSET_LOST
          8  | database  | before | here  | OF_ANOTHER_TOPIC | AT_BEGINNING
          8  | kafka     | before | here  |                  | AT_BEGINNING
          8  | database  | before | there | OF_ANOTHER_TOPIC | AT_KAFKAS_OFFSET
          8  |           |        |       | CONFIRMED        | AT_KAFKAS_OFFSET
          8  |           |        |       | NONE             | AT_KAFKAS_OFFSET
          8  |           |        |       | UNCONFIRMED      | RESUME
          12 |           |        |       | UNCONFIRMED      | OFFSETS_DISAGREE
             |           |        |       | NONE             | BY_RESET_POLICY
             |           |        |       | UNREAD           | AT_BEGINNING
             |           |        |       | CONFIRMED        | OFFSET_LOST
             |           |        |       | UNCONFIRMED      | RESUME
             |           |        |       | OF_ANOTHER_TOPIC | AT_BEGINNING
          """)
  void startFollowsFromBoth(
      Long offset,
      String authority,
      String topic,
      String cluster,
      History history,
      StartDecision start) {
    String text = authority == null ? "" : FORMAT_1.formatted(authority, topic, cluster);

    assertThat(
            StartDecision.of(
                TOPIC,
                offset == null ? null : new OffsetAndMetadata(offset, text),
                history == null
                    ? null
                    : new StoredPartition(new TopicPartition("t", 0), history, 10)))
        .isEqualTo(start);
  }

  @Test
  void metadataOfFormatOneOpensAndOfALaterFormatIsRefused() {
    OffsetAndMetadata stored = new OffsetAndMetadata(5, FORMAT_1.formatted("database", "id", "c"));
    CommitMetadata metadata =
        new CommitMetadata(CommitMetadata.Authority.DATABASE, "c", "id", 2, 3, 4, 77, null);

    assertThat(CommitMetadata.of(stored)).isEqualTo(metadata);
    assertThat(metadata.at(5)).isEqualTo(stored);
    CommitMetadata withKey = metadata.withKey(new KeyFormatState(-8, 7, 9));
    assertThat(withKey.at(5).metadata())
        .isEqualTo(stored.metadata().replace(" cluster", " key=-8,7,9 cluster"));
    assertThat(CommitMetadata.of(withKey.at(5))).isEqualTo(withKey);
    CommitMetadata withProgress =
        metadata.withProgress(
            new PartitionProgress(PartitionProgress.State.TIED, true, false, 9, -1, 7, 6, 8, 5, 4));
    assertThat(withProgress.at(5).metadata())
        .isEqualTo(
            stored
                .metadata()
                .replace(" cluster", " progress=tied,true,false,9,-1,7,6,8,5,4 cluster"));
    assertThat(CommitMetadata.of(withProgress.at(5))).isEqualTo(withProgress);
    assertThat(CommitMetadata.of(new OffsetAndMetadata(5, "another tool's note"))).isNull();
    assertThatThrownBy(() -> CommitMetadata.of(new OffsetAndMetadata(5, "tenon/3 more")))
        .hasMessageContaining("upgrade the sink");
  }

  @Test
  void metadataOfFormat2HasAPartitionsPartInATruncate() {
    OffsetAndMetadata stored =
        new OffsetAndMetadata(
            5,
            "tenon/2 truncate=waiting,-7,3,900,1000,1001,940,8 authority=kafka topic=id"
                + " partitions=2,3 written=4 version=77 cluster=c");
    TruncatePoint point = new TruncatePoint(-7, 3, BigInteger.valueOf(900), 1000, 1001);
    CommitMetadata metadata =
        new CommitMetadata(CommitMetadata.Authority.KAFKA, "c", "id", 2, 3, 4, 77, null)
            .withTruncate(new TruncateState(TruncateState.Phase.WAITING, point, 940, 8));

    assertThat(CommitMetadata.of(stored)).isEqualTo(metadata);
    assertThat(metadata.at(5)).isEqualTo(stored);
  }
}
