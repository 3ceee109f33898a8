package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.TestDatabase;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lists of fields to write and to leave out. */
class SinkColumnFilterTest {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, name text, email text)";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "field.exclude.list=email,phone",
        "field.exclude.list= T : EMAIL , ,t:\"phone\",other:name",
        "fields.blacklist=Email, phone",
        "field.include.list=name,city",
        "field.include.list=t:name, city, other:email",
        "fields.whitelist=name,city,email;field.exclude.list=email"
      })
  void fieldThatIsLeftOutGetsNoColumnInANewOrAWidenedTable(String filter) {
    String[] settings = ("topics=t;auto.create=true;auto.evolve=true;" + filter).split(";");
    assertThat(db.problems(settings)).isEmpty();
    db.upsertSink(settings)
        .add("{'id':1}", "{'id':1,'name':'Ann','email':'a@x'}")
        .add(
            "{'id':2}",
            "{'op':'c','source':{},'after':{'id':2,'name':'Bo','city':'Oslo','phone':'5'}}")
        .flush();
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|Ann|null", "2|Bo|Oslo");
  }

  @Test
  void topicsOfOneTableAreEachFilteredByTheirOwnItems() {
    db.execute(TABLE + "; INSERT INTO t SELECT i, 'old', 'kept' FROM generate_series(1, 4) i");
    db.upsertSink("table.name.format=t", "field.exclude.list=eu:email", "absent.fields=null")
        .route("eu", 1, "{'name':'a','email':'new'}")
        .route("us", 2, "{'name':'b','email':'new'}")
        .route("eu", 3, "{'name':'c'}")
        .route("us", 4, "{'name':'d'}")
        .flush();
    assertThat(db.rows("TABLE t ORDER BY id"))
        .containsExactly("1|a|kept", "2|b|new", "3|c|kept", "4|d|null");
  }

  @Test
  void itemMayNameTheTopicThatARoutedRecordCameFrom() {
    db.execute(TABLE + "; ALTER TABLE t RENAME TO people");
    db.upsertSink("field.exclude.list=t:email")
        .route("people", 1, "{'name':'a','email':'a@x'}")
        .flush();
    assertThat(db.rows("TABLE people")).containsExactly("1|a|null");
  }

  @Test
  void excludedFieldOfTheRecordsKeyIsNeverWritten() {
    db.execute(TABLE);
    String key = "{'id':1,'email':'a@x'}";
    db.upsertSink("field.exclude.list=email").add(key, "{'name':'a'}").flush();
    assertThat(db.rows("TABLE t")).containsExactly("1|a|null");

    assertThatThrownBy(
            db.upsertSink("field.exclude.list=email", "auto.create=true").route("fresh", key, "{}")
                ::flush)
        .hasMessageContaining("field.exclude.list leaves out \"email\", which is a key column");
    assertThat(db.rows("SELECT to_regclass('fresh')")).containsExactly("null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          field.exclude.list=emial                | field.exclude.list | did you mean email?
          fields.blacklist=public.t.email         | fields.blacklist   | not a field's plain name
          field.exclude.list=.*mail               | field.exclude.list | no patterns
          field.exclude.list=t:                   | field.exclude.list | topic:field
          field.exclude.list=t:email;topics=db.t;table.name.format=t | field.exclude.list | did you mean db.t?
          field.include.list=t:nmae               | field.include.list | no column "nmae"
          field.include.list=orders:total         | field.include.list | no field of the topic t
          field.exclude.list=ID                   | pk.fields          | which is a key column
          """)
  void itemThatWouldMissItsFieldIsRefused(String settings, String option, String advice) {
    db.execute(TABLE);
    Map<String, String> problems =
        db.problems(("topics=t;insert.mode=upsert;" + settings).split(";"));
    assertThat(problems).containsOnlyKeys(option);
    assertThat(problems.get(option)).contains(advice);
  }

  @Test
  void excludedFieldNeedsNoColumn() {
    db.execute(TABLE);
    assertThat(db.problems("topics=t", "field.exclude.list=phone,\"emails\",\"address.city\""))
        .isEmpty();
  }
}
