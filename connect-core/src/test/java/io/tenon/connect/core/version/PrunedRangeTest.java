package io.tenon.connect.core.version;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.store.VersionStore;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PrunedRangeTest {
  private static final PrunedRange RANGE =
      new PrunedRange(new TopicPartition("orders", 3), 1043, 5_000, 2);

  @Test
  void rangeOfFormat1IsReadAndWritten() {
    String state = "{\"topic\":\"orders\",\"partition\":3,\"end\":1043,\"time\":5000}";

    assertThat(PrunedRange.byPartition(List.of(new VersionStore.Entry("id", 2, state))))
        .containsExactly(Map.entry(RANGE.partition(), RANGE));
    assertThat(RANGE.toEntry().state()).isEqualTo(state);
  }

  @Test
  void rangeCoversNeitherLaterOffsetsNorATopicThatWasCreatedAnew() {
    assertThat(RANGE.covers(1042, 5_000)).isTrue();
    assertThat(RANGE.covers(1043, 5_000)).isFalse();
    assertThat(RANGE.covers(0, 5_001)).isFalse();
  }
}
