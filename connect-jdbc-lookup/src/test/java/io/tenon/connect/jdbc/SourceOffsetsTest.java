package io.tenon.connect.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The stored offsets, ours and those of the sources that this one replaces. */
class SourceOffsetsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<String, String> PARTITION = Map.of("protocol", "1", "table", "public.t");

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTable() {
    db.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, ts timestamp NOT NULL);
        INSERT INTO t VALUES (1, '2024-03-31 02:30:00.123456'), (2, '2024-03-31 02:30:00.123456'),
          (3, '2024-03-31 02:30:00.123457')
        """);
  }

  static Stream<String> formatOne() throws IOException {
    return new String(
            SourceOffsetsTest.class
                .getResourceAsStream("source-offsets-format-1.txt")
                .readAllBytes(),
            UTF_8)
        .lines();
  }

  @ParameterizedTest
  @MethodSource("formatOne")
  void offsetsOfFormatOneAreWrittenAndResumedFrom(String line) throws IOException {
    String[] parts = line.split(" \\| ");
    String[] options = {"incrementing.column.name=id;timestamp.column.name=ts", parts[0]};
    SourceRecord first = db.source(options).take(1).get(0);
    db.closePlugins();

    assertThat(
            JSON.writeValueAsString(
                List.of(first.sourcePartition(), new TreeMap<>(first.sourceOffset()))))
        .isEqualTo(parts[1]);

    List<Map<String, Object>> stored = JSON.readerForListOf(Map.class).readValue(parts[1]);
    assertThat(db.source(Map.of(stored.get(0), stored.get(1)), options).column("id", 2))
        .containsExactly(2, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"public.t", "tests.public.t", "t", ""})
  void offsetIsFoundUnderEachPartitionThatOtherSourcesWrote(String table) {
    Map<String, String> partition =
        table.isEmpty() ? Map.of("table", "t") : Map.of("protocol", "1", "table", table);

    SourceRun source =
        db.source(
            Map.of(partition, Map.of("incrementing", 2L)),
            "mode=incrementing;incrementing.column.name=id");

    assertThat(source.column("id", 1)).containsExactly(3);
    source.restart().assertIdle();
  }

  @ParameterizedTest
  @CsvSource({"timestamp+incrementing, 1, 2", "timestamp, , 3", "timestamp, 1, 1"})
  void confluentsTimeKeepsItsMicrosecondsAndItsZone(String mode, Long id, int next) {
    Map<String, Object> offset =
        new HashMap<>(Map.of("timestamp", 1711819800123L, "timestamp_nanos", 123456000L));
    if (id != null) {
      offset.put("incrementing", id);
    }

    assertThat(
            db.source(
                    Map.of(PARTITION, offset),
                    "mode=" + mode,
                    "incrementing.column.name=id;timestamp.column.name=ts;db.timezone=Asia/Tokyo")
                .column("id", 1))
        .containsExactly(next);
  }

  @Test
  void offsetOfALaterFormatFailsTheTask() {
    assertThat(
            db.source(
                    Map.of(PARTITION, Map.of("version", 2L)),
                    "mode=incrementing;incrementing.column.name=id")
                .failure())
        .contains("version 2");
  }

  @Test
  void offsetThatNoTaskWouldFindOrReadCannotBeSet() {
    JdbcTableSourceConnector connector = new JdbcTableSourceConnector();

    assertThat(connector.alterOffsets(Map.of(), Map.of(PARTITION, Map.of("incrementing", "7"))))
        .isTrue();
    assertThatThrownBy(
            () -> connector.alterOffsets(Map.of(), Map.of(Map.of("name", "t"), Map.of())))
        .hasMessageContaining("a partition must be");
    assertThatThrownBy(() -> connector.alterOffsets(Map.of(), Map.of(PARTITION, Map.of("id", 1))))
        .hasMessageContaining("has no \"id\"");
    assertThatThrownBy(
            () ->
                connector.alterOffsets(
                    Map.of(), Map.of(PARTITION, Map.of("timestamp", "2024-03-01"))))
        .hasMessageContaining("milliseconds since 1970");
  }
}
