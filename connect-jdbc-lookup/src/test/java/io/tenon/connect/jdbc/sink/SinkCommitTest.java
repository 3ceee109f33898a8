package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.FaultProxy;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A transaction takes effect whole and once, whatever befalls its commit. */
@ParameterizedClass
@ValueSource(strings = {"exactly_once", "at_least_once"})
class SinkCommitTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Parameter private String guarantee;
  private FaultProxy proxy;
  private String[] viaProxy;

  @BeforeEach
  void startProxy() {
    proxy = db.closeLater(new FaultProxy(TestDatabase.SERVER.port()));
    viaProxy =
        new String[] {
          "connection.url=" + db.client().url(proxy.port()), "delivery.guarantee=" + guarantee
        };
  }

  @Test
  void insertsWhoseCommitReplyIsLostAreNotRepeated() {
    db.execute("CREATE TABLE t (id int)");
    SinkRun sink = db.sink(viaProxy);
    proxy.loseReplyTo("COMMIT\0");
    IntStream.range(0, 100).forEach(id -> sink.add(null, "{'id':" + id + "}"));

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(proxy.repliesLost()).isEqualTo(1);
    assertThat(db.rows("SELECT count(*) FROM t")).containsExactly("100");
  }

  @Test
  void upsertsWhoseCommitReplyIsLostDoNotClashWithTheirOwnRows() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, email text UNIQUE)");
    SinkRun sink = db.upsertSink(viaProxy);
    proxy.loseReplyTo("COMMIT\0");
    sink.add(1, "{'email':'x'}").add(1, "{'email':'y'}").add(2, "{'email':'x'}");

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(proxy.repliesLost()).isEqualTo(1);
    assertThat(db.rows("TABLE t ORDER BY id")).containsExactly("1|y", "2|x");
  }

  @Test
  void commitThatFailedUnheardIsSentAgain() {
    db.execute(
        """
        CREATE TABLE t (id int);
        CREATE SEQUENCE tries;
        CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS
          $$BEGIN IF nextval('tries') = 1 THEN RAISE SQLSTATE '53100'; END IF; RETURN NULL; END$$;
        CREATE CONSTRAINT TRIGGER fault AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fault()
        """);
    proxy.loseReplyTo("COMMIT\0");
    db.sink(viaProxy).add(null, "{'id':1}").flush();

    assertThat(proxy.repliesLost()).isEqualTo(1);
    assertThat(db.rows("TABLE t")).containsExactly("1");
  }

  @Test
  void afterACrashInTheCommitInsertsAreSentAgainAndDuplicatesSkipped() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    SinkRun sink = db.sink(viaProxy);
    proxy.onLostReply(
        () -> {
          TestDatabase.SERVER.kill();
          TestDatabase.SERVER.start();
        });
    proxy.loseReplyTo("COMMIT\0");

    assertThat(sink.add(null, "{'id':1}").flush().deadLetters()).isEmpty();
    assertThat(sink.metric("retries")).isPositive();
    assertThat(db.rows("TABLE t")).containsExactly("1");
  }

  @Test
  void copyIsUndoneWhenAnotherTableOfItsBatchTurnsOutAltered() {
    db.execute("CREATE TABLE t (id int); CREATE TABLE u (id int)");
    SinkRun sink = db.sink().add(null, "{'id':-1}").route("u", null, "{'id':-1}").flush();
    db.execute("ALTER TABLE u ADD v text");
    IntStream.range(0, 100).forEach(id -> sink.add(null, "{'id':" + id + "}"));
    // A new spelling has the table described again, after the batch has been bound to it.
    sink.route("u", null, "{'id':0}").route("public.u", null, "{'id':1}").flush();

    assertThat(db.rows("SELECT count(*) FROM t")).containsExactly("101");
    assertThat(db.rows("SELECT count(*) FROM u")).containsExactly("3");
  }
}
