package io.tenon.connect.core.version;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.cdc.Delivery;
import io.tenon.connect.core.cdc.SourceEvent;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedeliveredOffsetsTest {
  /** One binlog event holds many rows, of which a partition gets only some. */
  @Test
  void binlogRowsBeyondTheCrashAreNew() {
    RedeliveredOffsets offsets = new RedeliveredOffsets();
    List<Delivery> sent =
        List.of(row(0, "a"), row(3, "a"), row(0, "b"), row(3, "b"), row(4, "b"), row(6, "b"));

    for (int reading = 0; reading < 2; reading++) {
      RedeliveredOffsets stored = offsets;
      assertThat(IntStream.range(0, sent.size()).filter(at -> stored.next(sent.get(at), at)))
          .containsExactly(2, 3);
      offsets = RedeliveredOffsets.parse(stored.text());
    }
  }

  @Test
  void stateOfFormatOneKeepsItsVerdicts() throws IOException {
    try (InputStream fixture =
        getClass().getResourceAsStream("redelivered-offsets-format-1.json")) {
      RedeliveredOffsets offsets =
          RedeliveredOffsets.parse(new String(fixture.readAllBytes(), UTF_8));

      assertThat(offsets.next(row(3, "a"), 1)).isFalse();
      assertThat(offsets.next(row(0, "b"), 2)).isTrue();
      assertThat(offsets.next(row(3, "b"), 3)).isTrue();
      assertThat(offsets.next(row(4, "b"), 4)).isFalse();
    }
  }

  private static Delivery row(int row, String run) {
    Map<String, Object> source =
        Map.of("name", "shop", "file", "binlog.000001", "pos", 400L, "row", row, "ts_ms", 1_000L);
    return new Delivery(
        SourceEvent.of(Map.of("op", "u", "source", source), null), -1, row, row, run, -1, false);
  }
}
