package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.sql.physical.Fragment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;

/**
 * Version 1 of a script's stores and shuffle blocks. The fixture holds what the script had stored
 * after {@link #BEFORE}, and the blocks of the first of {@link #AFTER}, which it had not yet
 * merged.
 */
class StoredStateTest {
  private static final Path FIXTURE = Path.of("src/test/resources/state-format-1.txt");

  private static final String SCRIPT =
      """
      CREATE TABLE src (id INT PRIMARY KEY, g STRING, n BIGINT, x DOUBLE, d DECIMAL(6,2),
        o STRUCT<b BOOLEAN, t TIMESTAMP, m MAP<STRING, BYTES>, a ARRAY<INT>>) WITH (FORMAT='JSON');
      CREATE STREAM log (g STRING, n BIGINT) WITH (KAFKA_TOPIC='src', FORMAT='JSON');
      CREATE TABLE res AS SELECT g, COUNT(*), SUM(n), SUM(x), AVG(d), MAX(n), COUNT(DISTINCT o), HISTOGRAM(g),
        LATEST_BY_OFFSET(o), CORRELATION(n, x) FROM src GROUP BY g;
      CREATE TABLE seen AS SELECT g, COLLECT_SET(n), TOPK(n, 2) FROM log GROUP BY g;
      """;

  private static final String[] BEFORE = {
    "1 => {'g':'é','n':-300,'x':0.1,'d':-1.5,'o':{'b':true,'t':5,'m':{'k':'AAE='},'a':[1,null]}}",
    "2 => {'g':'é','n':9,'x':1e20,'d':2}",
    "3 => {'g':'é','n':4,'x':3,'o':{}}"
  };

  private static final String[] AFTER = {"4 => {'g':'é','n':1,'x':1}", "2 => -", "3 => -"};

  @Test
  void scriptGoesOnFromTheFixture() throws IOException {
    LocalScript resumed = new LocalScript(SCRIPT);
    for (String line : Files.readAllLines(FIXTURE)) {
      String[] parts = line.split(" ");
      byte[] value = HexFormat.of().parseHex(parts[2]);
      if (parts[1].equals("block")) {
        resumed.engine.append(parts[0], null, value, 0, new RecordHeaders());
      } else {
        resumed.engine.store(parts[0], 0).put(HexFormat.of().parseHex(parts[1]), value);
      }
    }
    resumed.engine.commit();
    resumed.restart().send("src", AFTER[1], AFTER[2]);

    LocalScript uninterrupted = new LocalScript(SCRIPT).send("src", BEFORE).send("src", AFTER);
    assertThat(resumed.table("res")).hasSize(1).isEqualTo(uninterrupted.table("res"));
    assertThat(resumed.table("seen")).hasSize(1).isEqualTo(uninterrupted.table("seen"));
  }

  /** If this fails, the format has changed, and needs a new version and a migration. */
  @Test
  void scriptStillWritesTheFixture() throws IOException {
    LocalScript script = new LocalScript(SCRIPT).send("src", BEFORE);
    script.append("src", AFTER[0]);
    script.engine.step(count -> 0);
    script.engine.commit();

    List<String> lines = new ArrayList<>();
    for (String store : List.of("src.rows", "res.groups", "seen.groups")) {
      script
          .engine
          .store(store, 0)
          .range(new byte[0], new byte[] {-1}, 99)
          .forEach(
              entry ->
                  lines.add(
                      store
                          + " "
                          + HexFormat.of().formatHex(entry.key())
                          + " "
                          + HexFormat.of().formatHex(entry.value())));
      script.engine.records(Fragment.shuffleTopic(store)).stream()
          .skip(BEFORE.length)
          .forEach(
              block ->
                  lines.add(block.topic() + " block " + HexFormat.of().formatHex(block.value())));
    }
    assertThat(lines).isEqualTo(Files.readAllLines(FIXTURE));
  }

  @Test
  void laterVersionIsRefused() {
    LocalScript script = new LocalScript(SCRIPT);
    script.engine.append(
        Fragment.shuffleTopic("res.groups"), null, new byte[] {2, 0}, 0, new RecordHeaders());

    assertThatThrownBy(script.engine::runToEnd)
        .hasMessageContaining("version 2, which a later Tenon Connect wrote");
  }
}
