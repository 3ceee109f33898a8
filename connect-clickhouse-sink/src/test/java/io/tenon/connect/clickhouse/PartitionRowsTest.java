package io.tenon.connect.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.sink.ClickHouseStore;
import io.tenon.connect.core.store.PartitionStore;
import io.tenon.connect.core.store.PartitionStore.Restart;
import io.tenon.connect.core.store.PartitionStore.VersionBase;
import io.tenon.connect.core.store.StoredPartition.History;
import io.tenon.connect.core.time.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The generations of upserts, as tasks take partitions over, crash and stall. */
class PartitionRowsTest {
  private static final TopicPartition FIRST = new TopicPartition("t", 0);
  private static final TopicPartition SECOND = new TopicPartition("t", 1);

  @RegisterExtension final TestServer db = new TestServer();

  @Test
  void partitionsOfOneResetComeToOneGenerationThoughATaskCrashesHalfway() {
    assertThat(List.of(restart(FIRST, "id", false), restart(SECOND, "id", false)))
        .containsOnly(VersionBase.NONE);

    PartitionStore crashed = task();
    crashed.load(Map.of(FIRST, "id"));
    crashed.restart(List.of(new Restart(FIRST, 2, false)));

    assertThat(List.of(restart(FIRST, "id", false), restart(SECOND, "id", false)))
        .containsOnly(new VersionBase(1, 0));
  }

  @Test
  void partitionThatOnlyANewTopicHasOutranksTheOldTopic() {
    restart(FIRST, "old", false);

    assertThat(task().load(Map.of(FIRST, "new")).get(0).history())
        .isEqualTo(History.OF_ANOTHER_TOPIC);
    assertThat(List.of(restart(SECOND, "new", false), restart(FIRST, "new", false)))
        .containsOnly(new VersionBase(1, 0));
  }

  /** In a rolling upgrade, an offset with no metadata comes back from a worker of 0.1.0. */
  @Test
  void partitionThatIsTakenOverKeepsPlainOffsetsUntilItIsReset() {
    assertThat(List.of(restart(FIRST, "id", true), restart(FIRST, "id", true)))
        .containsOnly(new VersionBase(0, 2));
    assertThat(restart(FIRST, "id", false)).isEqualTo(new VersionBase(1, 0));
    assertThat(restart(FIRST, "id", true)).isEqualTo(new VersionBase(2, 0));
  }

  @Test
  void rowsOfFormatOneOpen() throws IOException {
    TopicPartition plain = new TopicPartition("plain", 0);
    PartitionStore task = task();
    task.load(Map.of());
    try (InputStream fixture = getClass().getResourceAsStream("partition-rows-format-1.sql")) {
      db.execute(new String(fixture.readAllBytes(), UTF_8).split(";\n"));
    }

    task.load(Map.of(FIRST, "first", plain, "second"));

    assertThat(task.confirm())
        .isEqualTo(Map.of(FIRST, new VersionBase(3, 0), plain, new VersionBase(0, 2)));
  }

  private VersionBase restart(TopicPartition partition, String topicId, boolean offsetIsForeign) {
    PartitionStore task = task();
    task.load(Map.of(partition, topicId));
    task.restart(List.of(new Restart(partition, 2, offsetIsForeign)));
    return task.confirm().get(partition);
  }

  private PartitionStore task() {
    ClickHouseSinkOptions options =
        ClickHouseSinkOptions.of(db.options("name=c", TestServer.UPSERT));
    return db.closeLater(new ClickHouseStore(options, Clock.SYSTEM)).partitions();
  }
}
