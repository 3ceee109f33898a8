package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.localstack.fixture.Data;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the join gives. */
class JdbcLookupTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createCustomers() {
    db.execute(
        "CREATE TABLE customers (id int PRIMARY KEY, name text, tier text); INSERT INTO customers"
            + " VALUES (42, 'Acme', 'gold')");
  }

  @Test
  void structGivesAStructWithEveryOtherColumn() {
    Struct order = Data.struct("customer:int64", "{'customer':42}");
    SinkRecord joined = join(order);
    assertThat(Data.json(joined)).isEqualTo("{'customer':42,'name':'Acme','tier':'gold'}");
    assertThat(joined.valueSchema().name()).isEqualTo("Row");
    assertThat(joined.valueSchema().field("name").schema())
        .isEqualTo(Schema.OPTIONAL_STRING_SCHEMA);
    assertThat(order.schema().fields()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'customer':42}          | select= NAME , tier as level | {'customer':42,'name':'Acme','level':'gold'}
          {'Customer':'42'}        | select=name                  | {'Customer':'42','name':'Acme'}
          {'customer':42.0}        | into=c                       | {'customer':42.0,'c':{'name':'Acme','tier':'gold'}}
          {'customer':7}           | into=c                       | {'customer':7,'c':null}
          {'customer':99999999999} | select=name                  | {'customer':99999999999,'name':null}
          {'customer':null}        | select=name                  | {'customer':null,'name':null}
          {}                       | select=name                  | {'name':null}
          {'a':{'b':42}}           | on=a.b = ID                  | {'a':{'b':42},'name':'Acme','tier':'gold'}
          {'customer':42,'n':'x'}  | on=customer=id,n=name        | {'customer':42,'n':'x','tier':null}
          """)
  void mapGivesAMap(String value, String setting, String expected) {
    SinkRecord joined = join(value, setting);
    assertThat(joined.valueSchema()).isNull();
    assertThat(joined.value()).isEqualTo(Data.of(expected).value());
  }

  @Test
  void structIntoAFieldIsNullForAMiss() {
    assertThat(
            Data.json(
                join(Data.struct("customer:int32", "{'customer':42}"), "into=c", "select=name")))
        .isEqualTo("{'customer':42,'c':{'name':'Acme'}}");
    assertThat(Data.json(join(Data.struct("customer:int32", "{'customer':7}"), "into=c")))
        .isEqualTo("{'customer':7,'c':null}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"key.id", "header.customer.id", "`key`"})
  void pathsReachTheKeyAndHeaders(String path) {
    SinkRecord record =
        Data.record(
            "t",
            0,
            0,
            path.equals("key.id") ? "{'id':42}" : null,
            path.equals("`key`") ? "{'key':42}" : "{}");
    record.headers().addString("customer.id", path.startsWith("header") ? "42" : "0");
    assertThat(Data.json(db.lookup("table=customers", "on=" + path + "=id").apply(record)))
        .contains("Acme");
  }

  @Test
  void innerJoinDropsAMissOrMakesItATombstone() {
    assertThat(join("{'customer':42}", "join.type=INNER")).isNotNull();
    assertThat(join("{'customer':7}", "join.type=inner")).isNull();
    SinkRecord tombstone = join("{'customer':7}", "join.type=inner", "on.filtered=tombstone");
    assertThat(Arrays.asList(tombstone.key(), tombstone.value())).containsExactly(1, null);
  }

  @Test
  void envelopeStaysAnEnvelope() {
    Struct row = Data.struct("customer:int32", "{'customer':42}");
    assertThat(Data.json(join(Data.envelope("u", row, row), "select=name")))
        .isEqualTo(
            "{'before':{'customer':42,'name':'Acme'},'after':{'customer':42,'name':'Acme'},'op':'u'}");
    assertThat(join("{'op':'c','after':{'customer':42},'source':{}}", "select=name").value())
        .isEqualTo(Data.of("{'op':'c','after':{'customer':42,'name':'Acme'},'source':{}}").value());
  }

  @Test
  void tombstonePassesWithNoDatabase() {
    JdbcLookup<SinkRecord> lookup = db.lookup("table=absent", "on=customer=id", "join.type=inner");
    SinkRecord record = Data.record("t", 0, 0, 1, null);

    assertThat(lookup.apply(record)).isSameAs(record);
  }

  @Test
  void deleteHasTheJoinedColumnsAndARowThatStopsMatchingBecomesOne() {
    db.execute("CREATE TABLE lands AS SELECT 7 AS id, 'NO' AS country");
    JdbcLookup<SinkRecord> lookup = db.lookup("table=lands", "on=land=id", "join.type=inner");
    Struct joins = Data.struct("id:int32 land:int32", "{'id':1,'land':7}");
    Struct misses = Data.struct("id:int32 land:int32", "{'id':1,'land':8}");
    Struct onlyKey = Data.struct("id:int32 land:int32", "{'id':1}");

    assertThat(
            Stream.of(
                    Data.envelope("d", joins, null),
                    Data.envelope("d", onlyKey, null),
                    Data.envelope("u", joins, misses))
                .map(event -> Data.json(lookup.apply(Data.record("t", 0, 0, "{'id':1}", event)))))
        .containsExactly(
            "{'before':{'id':1,'land':7,'country':'NO'},'after':null,'op':'d'}",
            "{'before':{'id':1,'land':null,'country':null},'after':null,'op':'d'}",
            "{'before':{'id':1,'land':7,'country':'NO'},'after':null,'op':'d'}");
  }

  @Test
  void mapThatHasAJoinedNameIsABadRecord() {
    db.execute("CREATE TABLE lands AS SELECT 7 AS id, 'NO' AS country");
    JdbcLookup<SinkRecord> lookup = db.lookup("table=lands", "on=land=id");

    assertThatThrownBy(() -> lookup.apply(Data.record("t", 0, 0, 1, "{'land':7,'country':'x'}")))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("already has a field \"country\"");
  }

  @Test
  void sourceRecordKeepsItsOffset() {
    JdbcLookup<SourceRecord> lookup = db.closeLater(new JdbcLookup<>());
    lookup.configure(db.options("table=customers", "on=customer=id", "select=name"));
    SourceRecord joined =
        lookup.apply(
            new SourceRecord(Map.of(), Map.of("lsn", 5), "t", null, Map.of("customer", 42)));
    assertThat(joined.value()).isEqualTo(Map.of("customer", 42, "name", "Acme"));
    assertThat(joined.sourceOffset()).isEqualTo(Map.of("lsn", 5));
  }

  @ParameterizedTest
  @CsvSource({"true, table=kinds", "false, table=kinds", "true, query=TABLE kinds"})
  void everyColumnReachesATableOfTheSameTypesUnchanged(boolean withSchema, String source) {
    db.execute(
        """
        CREATE TYPE mood AS ENUM ('up');
        CREATE TABLE kinds AS SELECT 1 AS id, 2::int2 a, 3::int8 b, 0.1::real c, 1e-300::float8 d, 19.90::numeric(6,2) e,
          1.000000000000000000001 f, true g, 'x'::char(3) h, '\\x00ff'::bytea i, gen_random_uuid() j, '{"a": 1}'::jsonb k,
          date '1500-01-01' l, time '10:00:00.123456' m, timestamp '2024-03-01 10:00:00.123456' n,
          timestamptz '2024-03-01 10:00:00.123456+02' o, interval '1 mon 2 days' p, 'up'::mood q, '192.0.2.1'::inet r,
          ARRAY[date '2024-03-01', null] s, ARRAY['a,b', 'NULL'] t, timestamp 'infinity' u, null::int v;
        CREATE TABLE t (LIKE kinds)
        """);
    SinkRecord joined =
        join(
            withSchema ? Data.struct("id:int32", "{'id':1}") : "{'id':1}",
            "table=",
            source,
            "on=id=id");
    Object value = withSchema ? joined.value() : Data.of(Data.json(joined)).value();
    assertThat(db.sink().add(null, value).flush().deadLetters()).isEmpty();
    assertThat(db.rows("SELECT x::text FROM t x"))
        .isEqualTo(db.rows("SELECT x::text FROM kinds x"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'customer':'abc'}                          | on=customer=id   | join key customer: expected a number
          {'customer':'__debezium_unavailable_value'} | on=customer=name | REPLICA IDENTITY FULL
          {'customer':'gold'}                         | on=customer=tier | several rows of public.customers
          {'customer':5}                              | on=customer.a=id | no fields
          'text'                                      | on=customer=id   | value.converter
          """)
  void faultOfTheRecordIsADataException(String value, String on, String cause) {
    db.execute("INSERT INTO customers VALUES (43, 'Apex', 'gold')");
    assertThatThrownBy(() -> join(value, on))
        .isInstanceOf(DataException.class)
        .hasMessageContainingAll("t-0@0", cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          table=absent              | no table absent
          on=customer=nope          | "nope", but public.customers has only [id, name, tier]
          on=client=id              | no field "client" among [customer]
          select=name AS customer   | already has a field "customer"
          select=name, tier AS name | two columns
          """)
  void faultOfTheConfigurationGetsPastErrorTolerance(String setting, String cause) {
    Struct order = Data.struct("customer:int32", "{'customer':42}");
    assertThatThrownBy(() -> join(order, setting))
        .isInstanceOf(Error.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          on=customer                                  | path=column
          select=name AS                               | column AS name
          lookup.cache=PARTIAL                         | max-rows
          lookup.partial-cache.max-rows=5              | PARTIAL
          lookup.partial-cache.expire-after-write=soon | such as 500 ms
          query=SELECT 1                               | either table or query
          lookup.cache.ttl=5 s                         | without lookup.cache.max-rows
          lookup.partial-cache.max-row=5               | no such option
          lookup.full-cache.timed-reload.iso-time=noon | such as 02:30
          order.by=id down                             | ASC or DESC
          table-name=customers                         | Flink's name
          """)
  void mistakeInTheOptionsIsRefusedAtOnce(String setting, String advice) {
    assertThatThrownBy(() -> join("{}", setting))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(advice);
  }

  @Test
  void querysColumnsHaveTheSchemasOfTheTables() {
    db.execute(
        "CREATE TABLE kinds AS SELECT 1 id, 1::numeric(6,2) a, 1::numeric b,"
            + " ARRAY[1]::numeric(4,1)[] c, now() d, 'x'::varchar(3) e");
    Struct row = Data.struct("id:int32", "{'id':1}");

    assertThat(join(row, "table=", "query=TABLE kinds", "on=id=id").valueSchema())
        .isEqualTo(join(row, "table=kinds", "on=id=id").valueSchema());
  }

  @Test
  void tombstoneKeepsItsKeyAndHeaders() {
    SinkRecord record = Data.record("t", 0, 0, 1, "{'customer':7}");
    record.headers().addString("trace", "a");

    SinkRecord tombstone =
        db.lookup("table=customers", "on=customer=id", "join.type=inner", "on.filtered=tombstone")
            .apply(record);

    assertThat(tombstone.headers()).isEqualTo(record.headers());
    assertThat(db.lookup("table=customers", "on=customer=id").apply(tombstone)).isSameAs(tombstone);
  }

  @Test
  void errorInAViewIsNotBlamedOnTheRecord() {
    db.execute("CREATE VIEW broken AS SELECT id, name::int AS n FROM customers");

    assertThatThrownBy(() -> join("{'customer':42}", "table=broken"))
        .isInstanceOf(Error.class)
        .hasMessageContaining("cannot read public.broken");
  }

  @ParameterizedTest
  @ValueSource(strings = {"inet", "ltree"})
  void keyThatOnlyTheServerCanRefuseIsABadRecord(String type) {
    db.execute("CREATE EXTENSION ltree; CREATE TABLE places (id " + type + ", name text)");

    assertThatThrownBy(() -> join("{'customer':'a b!'}", "table=places"))
        .isInstanceOf(DataException.class)
        .hasMessageContaining("join key");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          numeric(4,1) | NaN          | FULL    | full-cache.periodic-reload.interval=1 h | holds NaN
          int[]        | {{1},{2}}    | PARTIAL | partial-cache.max-rows=9 | holds an array of several dimensions
          timestamp    | 294276-01-01 | PARTIAL | partial-cache.max-rows=9 | holds a time after the year 294246
          """)
  void valueBeyondItsConnectTypeSpoilsOnlyTheRecordsThatJoinIt(
      String type, String value, String cache, String bound, String reason) {
    db.execute(
        "ALTER TABLE customers ADD odd %s; INSERT INTO customers (id, odd) VALUES (7, '%s')"
            .formatted(type, value));
    String[] settings = {"select=odd", "lookup.cache=" + cache, "lookup." + bound};

    assertThat(Data.json(join("{'customer':42}", settings)))
        .isEqualTo("{'customer':42,'odd':null}");
    assertThatThrownBy(() -> join("{'customer':7}", settings))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining(reason);
  }

  private SinkRecord join(Object value, String... settings) {
    String[] all =
        Stream.concat(Stream.of("table=Customers", "on=customer=id"), Stream.of(settings))
            .toArray(String[]::new);
    return db.lookup(all).apply(Data.record("t", 0, 0, 1, value));
  }
}
