package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.TaskFailure;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the lookup does on every database. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#all")
class LookupContractTest {
  @RegisterExtension final TestDatabase db;

  LookupContractTest(Engine engine) {
    db = new TestDatabase(engine);
  }

  @BeforeEach
  void createCustomers() {
    db.execute(
        "CREATE TABLE c (id int PRIMARY KEY, region varchar(9), grp bigint, score int); INSERT INTO"
            + " c VALUES (1, 'eu', 7, 5), (2, 'eu', 7, NULL), (3, 'us', 7, 9), (4, 'us', 8, 1)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lookup.cache=NONE", Lookups.PARTIAL, Lookups.FULL})
  void keysMatchByValueUnderEachCache(String cache) {
    for (boolean inStage : List.of(false, true)) {
      assertThat(
              Lookups.open(db, inStage, cache, "table=C;on=k=ID;select=region AS r")
                  .apply(
                      Lookups.records(
                          "{'k':1}", "{'k':'3'}", "{'k':1.0}", "{'k':1.5}", "{'k':9}", "{}")))
          .containsExactly(
              "{'k':1,'r':'eu'}",
              "{'k':'3','r':'us'}",
              "{'k':1.0,'r':'eu'}",
              "{'k':1.5,'r':null}",
              "{'k':9,'r':null}",
              "{'r':null}");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          on=g=grp;multiple.matches=each                                      | 1 2 3 4
          on=g=grp;multiple.matches=first;order.by=score DESC                 | 2 4
          on=g=grp;multiple.matches=first;order.by=score DESC NULLS LAST      | 3 4
          on=g=grp,r=region;multiple.matches=each;order.by=id DESC            | 2 1 4
          on=r=region;multiple.matches=first;order.by=score                   | 1 4
          """)
  void severalRowsComeInOrder(String settings, String ids) {
    assertThat(
            Lookups.open(db, true, "table=c;select=id AS found", settings)
                .apply(Lookups.records("{'g':7,'r':'eu'}", "{'g':8,'r':'us'}")))
        .extracting(row -> row.replaceAll(".*'found':(\\d).*", "$1"))
        .containsExactly(ids.split(" "));
  }

  @Test
  void queryServesABatchOfManyKeysAndSeesNewRows() {
    Function<List<SinkRecord>, List<String>> lookup =
        Lookups.open(
            db,
            true,
            "query=SELECT id, region FROM c WHERE score > 1; -- some",
            "on=key=id;select=region AS r;join.type=inner");
    List<SinkRecord> records = Lookups.records(Collections.nCopies(1500, "{}").toArray());
    assertThat(lookup.apply(records)).containsExactly("{'r':'eu'}", "{'r':'us'}");

    db.execute("INSERT INTO c VALUES (1499, 'new', 0, 2)");

    assertThat(lookup.apply(records)).endsWith("{'r':'new'}");
  }

  @Test
  void droppedTableFailsTheTask() {
    Function<List<SinkRecord>, List<String>> lookup = Lookups.open(db, false, "table=c;on=key=id");
    lookup.apply(Lookups.records("{}"));

    db.execute("DROP TABLE c");

    assertThatThrownBy(() -> lookup.apply(Lookups.records("{}"))).isInstanceOf(TaskFailure.class);
  }
}
