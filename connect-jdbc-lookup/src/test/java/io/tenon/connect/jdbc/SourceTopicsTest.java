package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each table has a topic of its own, and keeps it. */
class SourceTopicsTest {
  private static final String BY_ID =
      "mode=incrementing;incrementing.column.name=id;topic.prefix=p-";
  private static final String BOTH = "table.whitelist=public.mail,other.mail";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createSchema() {
    db.execute("CREATE SCHEMA other");
  }

  @Test
  void nameThatKafkaRefusesIsEscapedUnlessARouterMendsIt() {
    create("\"price list\"", "\"客户\"", "\"a$b\"");

    assertThat(db.sourceProblems(BY_ID)).isEmpty();
    assertThat(topics(db.source(BY_ID), 3))
        .containsExactlyInAnyOrder("p-price_list", "p-_u5ba2_u6237", "p-a_b");
    db.closePlugins();
    SourceRun routed =
        db.source(
            BY_ID,
            "transforms=r;transforms.r.type=org.apache.kafka.connect.transforms.RegexRouter",
            "transforms.r.regex=(.*) (.*);transforms.r.replacement=$1-$2");
    assertThat(topics(routed, 3))
        .containsExactlyInAnyOrder("p-price list", "p-_u5ba2_u6237", "p-a_b");
  }

  @Test
  void tableThatIsNamedAsAnothersQualifiedNameKeepsItsTopic() {
    create("mail", "public_mail");

    assertThat(topics(db.source(BY_ID), 2)).containsExactlyInAnyOrder("p-mail", "p-public_mail");
  }

  @Test
  void namesThatEscapingJoinsOrMakesTooLongGetAChecksum() {
    create("\"a b\"", "\"a+b\"", '"' + "é".repeat(31) + '"');

    assertThat(topics(db.source(BY_ID, "topic.prefix=" + "p".repeat(100)), 3))
        .doesNotHaveDuplicates()
        .allMatch(topic -> topic.matches("p+public\\.\\w+-\\p{XDigit}{8}") && topic.length() < 250);
  }

  @ParameterizedTest
  @ValueSource(strings = {BOTH, BOTH + ";mode=bulk", "table.include.list=.*mail;tasks.max=2"})
  void tablesOfOneNameGetTheirSchemas(String selection) {
    create("public.mail", "other.mail");

    assertThat(db.sourceProblems(BY_ID, selection, "mode=incrementing")).isEmpty();
    assertThat(topics(db.source("topic.prefix=p-;poll.interval.ms=60000", modeOf(selection)), 2))
        .containsExactlyInAnyOrder("p-public.mail", "p-other.mail");
  }

  @Test
  void tableKeepsItsTopicAndItsOffsetWhenANamesakeComesOrGoes() {
    create("public.mail");
    SourceRun source = db.source(BY_ID, "table.poll.interval.ms=20");
    assertThat(topics(source, 1)).containsExactly("p-mail");

    create("other.mail");
    assertThat(topics(source, 1)).containsExactly("p-other.mail");

    db.execute("INSERT INTO public.mail VALUES (2)");
    assertThat(topics(source.restart(), 1)).containsExactly("p-mail");

    source.close();
    db.execute("DROP TABLE public.mail; INSERT INTO other.mail VALUES (2)");
    assertThat(topics(source.restart(), 1)).containsExactly("p-other.mail");
    source.assertIdle();
  }

  @Test
  void offsetUnderTheBareNameSkipsNoRowOfEitherTable() {
    create("public.mail", "other.mail");
    Map<?, Map<String, Object>> stored =
        Map.of(Map.of("table", "mail"), Map.of("incrementing", 1L));

    assertThat(topics(db.source(stored, BY_ID, BOTH), 2)).doesNotHaveDuplicates();
  }

  @Test
  void bareNameOfTwoTablesAndTwoTablesThatHaveFilledOneTopicAreRefused() {
    create("public.mail", "other.mail");
    assertThat(db.sourceProblems(BY_ID, "table.whitelist=mail").get("table.whitelist"))
        .contains("other.mail", "public.mail", "with its schema");

    SourceRun source = db.source(BY_ID, "table.whitelist=public.mail");
    source.take(1);
    source.restart("table.whitelist=other.mail").take(1);

    assertThat(source.restart(BOTH).failure()).contains("topic p-mail; reset the offset of one");
  }

  private static String modeOf(String selection) {
    return selection.contains("bulk") ? selection : BY_ID + ";" + selection;
  }

  private void create(String... tables) {
    for (String table : tables) {
      db.execute(
          "CREATE TABLE %1$s (id int PRIMARY KEY); INSERT INTO %1$s VALUES (1)".formatted(table));
    }
  }

  private static List<String> topics(SourceRun source, int count) {
    return source.take(count).stream().map(SourceRecord::topic).toList();
  }
}
