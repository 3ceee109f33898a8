package io.tenon.connect.sql.deployment;

import static io.tenon.connect.sql.deployment.StoredPlanTest.SOURCES;
import static io.tenon.connect.sql.deployment.StoredPlanTest.change;
import static io.tenon.connect.sql.deployment.StoredPlanTest.fixture;
import static io.tenon.connect.sql.deployment.StoredPlanTest.submit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.topic.SchemaRequest;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The columns that a stored plan settles: those that were inferred, and those with no names. */
class StoredColumnsTest {
  @Test
  void version3KeepsTheSchemasFromWhichColumnsWereInferred() throws IOException {
    StoredPlan stored = fixture(3);
    SqlOptions options =
        SqlOptions.of(
            Map.of(
                "name", "shop",
                "bootstrap.servers", "127.0.0.1:1",
                "sql",
                    "CREATE TABLE t WITH (FORMAT='PROTOBUF', VALUE_SCHEMA_ID=7); CREATE TABLE r AS"
                        + " SELECT * FROM t;"));

    assertThat(options.schemaRequests())
        .extracting(SchemaRequest::storedName)
        .containsExactlyInAnyOrderElementsOf(stored.inferred().keySet());
    assertThat(options.withInferred(stored.inferred()).plan().declared().get(0).columns())
        .extracting(TopicColumn::name)
        .containsExactly("id", "total");
    assertThat(StoredPlan.read(stored.write())).isEqualTo(stored);
  }

  @Test
  void resultWhoseMessagesNameNoFieldsKeepsItsColumns() {
    String script =
        SOURCES + "CREATE STREAM r WITH (FORMAT='DELIMITED') AS SELECT page, at FROM clicks";
    StoredPlan stored = submit(script, StoredPlan.NONE);

    assertThat(change(script + " WHERE at > 0", stored).isRevision()).isTrue();
    assertThatThrownBy(() -> change(script.replace("SELECT page, at", "SELECT at, page"), stored))
        .hasMessageContaining("the columns of a format that names no fields");
  }
}
