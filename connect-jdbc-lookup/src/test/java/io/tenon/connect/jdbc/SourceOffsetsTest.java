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
  private static final String CURSORS = "incrementing.column.name=id;timestamp.column.name=ts";

  /** The parts of a fingerprint that differ from one server to the next. */
  private static final String IDENTITY = "(/\\w*){6}/";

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
    return fixture("source-offsets-format-1.txt").lines();
  }

  static Stream<String> formatTwo() throws IOException {
    return fixture("source-offsets-format-2.txt").lines();
  }

  private static String fixture(String name) throws IOException {
    return new String(SourceOffsetsTest.class.getResourceAsStream(name).readAllBytes(), UTF_8);
  }

  /** The offsets of format 2 are from another server, so their rows are compared too. */
  @ParameterizedTest
  @MethodSource({"formatOne", "formatTwo"})
  void storedOffsetsAreResumedFrom(String line) throws IOException {
    assertThat(resume(line).column("id", 2)).containsExactly(2, 3);
  }

  @Test
  void offsetOfFormatThreeKeepsItsTopic() throws IOException {
    SourceRecord next = resume(fixture("source-offsets-format-3.txt").strip()).take(1).get(0);

    assertThat(next.topic()).isEqualTo("public.t");
    assertThat(new HashMap<String, Object>(next.sourceOffset()))
        .containsEntry("incrementing", 2L)
        .containsEntry("topic_name", "public.t")
        .containsEntry("version", 3L);
  }

  @ParameterizedTest
  @MethodSource("formatTwo")
  void offsetsOfFormatTwoAreWritten(String line) throws IOException {
    String[] parts = line.split(" \\| ");
    SourceRecord first = db.source(CURSORS, parts[0]).take(1).get(0);
    String written =
        JSON.writeValueAsString(
            List.of(first.sourcePartition(), new TreeMap<>(first.sourceOffset())));

    assertThat(written.replaceFirst(IDENTITY, "/"))
        .as(written)
        .isEqualTo(parts[1].replaceFirst(IDENTITY, "/"));
  }

  @Test
  void storedFingerprintTellsAnotherTableUnlessItsOffsetWasMovedByHand() throws IOException {
    String line = formatTwo().findFirst().orElseThrow();
    db.execute("UPDATE t SET ts = '2020-01-01'");

    assertThat(resume(line).failure()).contains("on.table.replaced");
    db.closePlugins();
    assertThat(resume(line.replace("\"incrementing\":1", "\"incrementing\":2")).column("id", 1))
        .containsExactly(3);
  }

  @Test
  void storedKeysOfFormatOneGetTheirTombstonesAndALaterFormatFailsTheTask() throws IOException {
    db.execute(fixture("source-keys-format-1.sql"));
    SourceRun source =
        db.source(CURSORS, "mode=incrementing;incrementing.initial=3;reconcile.interval.ms=20");

    assertThat(source.changes(2)).containsExactlyInAnyOrder("{'id':-7} null", "{'id':9} null");
    source.close();
    db.execute("UPDATE tenon_source_keys SET format_version = 2");
    assertThat(source.restart().failure()).contains("format 2");
  }

  private SourceRun resume(String line) throws IOException {
    String[] parts = line.split(" \\| ");
    List<Map<String, Object>> stored = JSON.readerForListOf(Map.class).readValue(parts[1]);
    return db.source(Map.of(stored.get(0), stored.get(1)), CURSORS, parts[0]);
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
                    Map.of(PARTITION, Map.of("version", 4L)),
                    "mode=incrementing;incrementing.column.name=id")
                .failure())
        .contains("version 4");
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
