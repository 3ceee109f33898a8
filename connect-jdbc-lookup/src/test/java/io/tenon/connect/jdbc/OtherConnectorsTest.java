package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.OptionCompatibility;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Names that are not the JDBC connectors' own: other connectors', near misses, and platforms'. */
class OtherConnectorsTest {
  private static final String SOURCE = "mode=bulk;table.whitelist=t";

  /** Connect's own options, and some that operators and platforms add to every connector. */
  private static final String NOT_OURS =
      "name=n;connector.class=C;connector.plugin.version=1;tasks.max=1;tasks.max.enforce=true;"
          + "config.action.reload=none;errors.retry.timeout=0;errors.retry.delay.max.ms=1;"
          + "errors.tolerance=none;errors.log.enable=true;errors.log.include.messages=true;"
          + "errors.deadletterqueue.topic.name=d;errors.deadletterqueue.topic.replication.factor=1;"
          + "errors.deadletterqueue.context.headers.enable=true;exactly.once.support=requested;"
          + "transaction.boundary=poll;transaction.boundary.interval.ms=1;offsets.storage.topic=o;"
          + "topic.creation.groups=;topic.creation.default.partitions=1;header.converter=H;"
          + "key.converter=K;key.converter.schemas.enable=false;value.converter=V;"
          + "value.converter.schema=x;value.converter.plugin.version=1;transforms=;predicates=;"
          + "producer.override.batch.size=1;consumer.override.retry.backoff.ms=1;"
          + "admin.override.retry.backoff.ms=1;confluent.topic.bootstrap.servers=b;"
          + "confluent.license=l;principal.service.name=p;reporter.bootstrap.servers=b;"
          + "config.providers=file;owner=me;team=data;description=d;tags=a;__comment=c;"
          + "connection.ssl=false;connection.connectTimeout=5";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"confluent-sink.txt", "debezium-sink.txt", "aiven-sink.txt"})
  void everyOptionOfAnotherSinkIsHonouredOrRefused(String list) {
    Map<String, String> sound =
        db.options("topics=t", "consumer.override.isolation.level=read_committed");
    assertThat(OptionCompatibility.mismatches(list, new JdbcTableSinkConnector(), sound)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"confluent-source.txt", "debezium-source.txt", "aiven-source.txt"})
  void everyOptionOfAnotherSourceIsHonouredOrRefused(String list) {
    Map<String, String> sound = db.options(Lookups.split(SOURCE));
    assertThat(OptionCompatibility.mismatches(list, new JdbcTableSourceConnector(), sound))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "exactly.once=true, delivery.guarantee=exactly_once",
    "table.name=x, did you mean table.name.format?",
    "exclude.fields=email, did you mean field.exclude.list?",
    "autoCreate=true, did you mean auto.create?",
    "column.exclude.list=email, use field.exclude.list"
  })
  void refusalNamesTheRightOption(String setting, String advice) {
    assertThat(db.problems("topics=t", setting))
        .containsOnlyKeys(setting.split("=")[0])
        .hasEntrySatisfying(setting.split("=")[0], text -> assertThat(text).contains(advice));
  }

  @Test
  void optionsOfConnectAndOfPlatformsPass() {
    assertThat(db.problems(Lookups.split("topics=t", NOT_OURS))).isEmpty();
    assertThat(db.sourceProblems(SOURCE, NOT_OURS)).isEmpty();
  }

  @Test
  void sinkThatWasSubmittedToAnEarlierReleaseGoesOn() {
    db.intolerantSink("flush.max.retries=50", "table.name=x", "stages=", "stages.off.type=None")
        .add(null, "{'id':1}")
        .flush();
    assertThat(db.rows("TABLE t")).containsExactly("1");
  }

  @Test
  void aivensInsertOfManyRowsIsAnInsert() {
    db.intolerantSink("insert.mode=MULTI").add(null, "{'id':1}").add(null, "{'id':2}").flush();
    assertThat(db.rows("TABLE t")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pk.mode=record_value;pk.fields=id;value.converter.schema=ident INT | pk.fields          | no column "id"
          insert.mode=upsert;version.field=ver;version.column=id2            | version.field      | no column "ver"
          field.exclude.list=emial                                           | field.exclude.list | did you mean email?
          fields.whitelist=email,name;auto.evolve=true                       | fields.whitelist   | no column "name"
          """)
  void fieldThatTheDeclaredSchemaLacksIsRefused(String settings, String option, String advice) {
    db.execute("ALTER TABLE t ADD id2 int");
    Map<String, String> problems =
        db.problems(
            Lookups.split(
                "topics=t;value.converter=io.tenon.connect.converters.JsonFormatConverter",
                "value.converter.schema=id INT, email STRING",
                settings));
    assertThat(problems).containsOnlyKeys(option);
    assertThat(problems.get(option)).contains("declared schema", advice);
  }
}
