package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SinkUnderTest;
import io.tenon.connect.it.fixture.SinkUnderTest.DatabaseKind;
import io.tenon.connect.localstack.fixture.OrderJsonVariants;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Both sinks store the value that the input determines, and guess no other. */
class ValuesIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @BeforeEach
  void createTopic() {
    TOPICS.create(cluster.name, 1);
  }

  @ParameterizedTest
  @EnumSource
  void jsonAsProducersWriteItGivesTheRowOfCleanJson(DatabaseKind kind) {
    SinkUnderTest sink = orders(kind);
    sink.config.remove("value.converter.schemas.enable");
    sink.submit("value.converter=JsonFormatConverter");

    OrderJsonVariants.ALL.forEach(json -> TOPICS.send(cluster.name, null, json));
    cluster.awaitCommitted(WORKER, OrderJsonVariants.ALL.size());

    assertThat(cluster.deadLetters()).isEmpty();
    assertThat(
            sink.query(
                "SELECT qty, name, total, day FROM t WHERE paid AND tags[1] = 'a' AND at ="
                    + " '2024-03-14T22:15:30Z'"))
        .hasSameSizeAs(OrderJsonVariants.ALL)
        .containsOnly("12|Zoë|59.97|2024-03-14");
  }

  @ParameterizedTest
  @EnumSource
  void ambiguousValueIsABadRecordThatNamesTheOptionToSet(DatabaseKind kind) {
    SinkUnderTest sink = orders(kind);
    sink.submit("insert.mode=insert");

    cluster.send(1, "{'qty':1,'at':1710454530}");
    cluster.send(2, "{'qty':2,'total':12.3456}");
    cluster.send(3, "{'op':'c','before':null,'after':{'qty':3,'total':'BNI='}}");
    cluster.send(4, "{'qty':4,'total':12.34,'at':1710454530000}");
    cluster.awaitCommitted(WORKER, 4);

    assertThat(sink.query("SELECT qty, total FROM t WHERE at = '2024-03-14T22:15:30Z'"))
        .containsExactly("4|12.34");
    assertThat(cluster.deadLetters())
        .extracting(letter -> SharedCluster.header(letter, "exception.message"))
        .satisfiesExactlyInAnyOrder(
            message -> assertThat(message).contains("epoch.unit"),
            message -> assertThat(message).contains("decimal.rounding"),
            message -> assertThat(message).contains("decimal.handling.mode"));
  }

  @Test
  void comparisonsJoinsAndMergedKeysAgreeOnWhatIsEqual() {
    cluster.database.execute(
        """
        CREATE TABLE customers (id int PRIMARY KEY, name text);
        INSERT INTO customers VALUES (42, 'Acme');
        CREATE TABLE t (customer_id int PRIMARY KEY, name text, n int)
        """);
    List<String> spellings = List.of("42", "42.0", "'42'", "4.2e1", "43");
    spellings.forEach(id -> cluster.send(1, "{'customer_id':%s,'ids':[%1$s]}".formatted(id)));
    Map<String, String> sink =
        cluster.withLookupIn(
            "stages",
            cluster.sink(
                "pk.mode=record_value", "merge.functions=n:sum", "stages.equal.type=Select"));
    SharedCluster.with(
        sink,
        "stages=join,equal",
        "stages.equal.on.filtered=drop",
        "stages.equal.sql=SELECT customer_id, name, 1 AS n WHERE customer_id = 42"
            + " AND customer_id IN (41, 42) AND ids = ARRAY[42] AND name = 'Acme'");

    WORKER.api().submit(cluster.name, sink);
    cluster.awaitCommitted(WORKER, spellings.size());

    assertThat(cluster.database.rows("TABLE t")).containsExactly("42|Acme|4");
    assertThat(cluster.deadLetters()).isEmpty();
  }

  private SinkUnderTest orders(DatabaseKind kind) {
    SinkUnderTest sink = new SinkUnderTest(cluster, kind, false);
    sink.replaceTable(
        kind == DatabaseKind.POSTGRES
            ? "(qty int, name text, total numeric(8,2), paid bool, day date, at timestamptz, tags"
                + " text[])"
            : "(qty Int32, name String, total Decimal(8,2), paid Bool, day Date, at DateTime64(3,"
                + " 'UTC'), tags Array(String)) ENGINE = MergeTree ORDER BY qty");
    return sink;
  }
}
