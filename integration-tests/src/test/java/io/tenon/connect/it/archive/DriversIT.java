package io.tenon.connect.it.archive;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.MySql;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The archive's other drivers load in a real worker. */
class DriversIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Test
  void rowsOfSqliteAreJoinedOnTheirWayToMariaDb(@TempDir Path folder) {
    MySql server = STACK.startMariaDb();
    try (Database target = server.createDatabase("shop");
        Database file =
            new Database(
                "shop",
                0,
                port -> "jdbc:sqlite:" + folder.resolve("shop.db"),
                "",
                "",
                "SELECT 1")) {
      file.execute("CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT)");
      file.execute("INSERT INTO customers VALUES (7, 'Acme')");
      Map<String, String> sink =
          cluster.withLookupIn(
              "stages",
              cluster.sink("auto.create=true", "pk.fields=id", "delivery.guarantee=exactly_once"),
              "connection.url=" + file.url());
      sink.putAll(target.login());
      TOPICS.create(cluster.name, 1);
      WORKER.api().submit(cluster.name, sink);

      cluster.send(1, "{'customer_id':7}");
      cluster.awaitCommitted(WORKER, 1);

      assertThat(target.rows("SELECT id, name FROM t")).containsExactly("1|Acme");
      WORKER.api().delete(cluster.name);
    } finally {
      server.kill();
    }
  }
}
