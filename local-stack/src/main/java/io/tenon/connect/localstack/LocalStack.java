package io.tenon.connect.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.database.MySql;
import io.tenon.connect.localstack.database.PgBouncer;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.KafkaBroker;
import io.tenon.connect.localstack.kafka.SchemaRegistry;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Folders;
import io.tenon.connect.localstack.process.Loopback;
import io.tenon.connect.localstack.process.ServerProcess;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Starts servers on demand, with their data in one temporary folder. Closing the stack, or exiting
 * the JVM, stops the servers and deletes the folder.
 */
public final class LocalStack implements AutoCloseable {
  private final Path folder;
  private final String brokerVersion;
  private final Map<String, String> brokerSettings;
  private final Deque<ServerProcess> servers = new ConcurrentLinkedDeque<>();
  private final AtomicInteger workers = new AtomicInteger();
  private final AtomicInteger extras = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();
  private @Nullable Postgres postgres;
  private @Nullable ClickHouse clickHouse;
  private @Nullable KafkaBroker broker;
  private @Nullable SchemaRegistry registry;

  public LocalStack() {
    this(Downloads.KAFKA_VERSION);
  }

  public LocalStack(String brokerVersion) {
    this(brokerVersion, Map.of());
  }

  public LocalStack(String brokerVersion, Map<String, String> brokerSettings) {
    this.brokerSettings = brokerSettings;
    this.brokerVersion = brokerVersion;
    folder = Unchecked.call(() -> Files.createTempDirectory("tenon-stack"));
    // PostgreSQL may run as another user.
    Unchecked.call(
        () -> Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x")));
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "local-stack-shutdown"));
  }

  /** The stack's shared PostgreSQL server, started on first use. */
  public Postgres postgres() {
    if (postgres == null) {
      postgres = start(new Postgres(folder.resolve("postgres")));
    }
    return postgres;
  }

  /** The stack's broker, started on first use. */
  public KafkaBroker broker() {
    if (broker == null) {
      broker = start(new KafkaBroker(folder.resolve("broker"), brokerVersion, brokerSettings));
    }
    return broker;
  }

  /** The stack's schema registry, started on first use. */
  public SchemaRegistry registry() {
    if (registry == null) {
      registry = start(new SchemaRegistry(folder.resolve("registry")));
    }
    return registry;
  }

  public synchronized ClickHouse clickHouse() {
    if (clickHouse == null) {
      clickHouse = start(new ClickHouse(folder.resolve("clickhouse")));
    }
    return clickHouse;
  }

  /** Starts two more ClickHouse servers, which are the two shards of a cluster. */
  public List<ClickHouse> startClickHouseCluster() {
    List<Integer> ports = List.of(Loopback.freePort(), Loopback.freePort());
    return ports.stream()
        .map(
            port ->
                start(
                    new ClickHouse(
                        folder.resolve("clickhouse-" + extras.incrementAndGet()), port, ports)))
        .toList();
  }

  /** Creates a folder that is deleted when the stack closes. */
  public Path scratch() {
    return Folders.create(folder.resolve("scratch-" + extras.incrementAndGet()));
  }

  public MySql startMariaDb(String... options) {
    return start(MySql.mariaDb(folder.resolve("mariadb-" + extras.incrementAndGet()), options));
  }

  /** Starts a MySQL server. The given options come last, so they override the stack's defaults. */
  public MySql startMySql(String... options) {
    return start(MySql.mySql(folder.resolve("mysql-" + extras.incrementAndGet()), options));
  }

  public PgBouncer startPgBouncer(Postgres server) {
    return start(new PgBouncer(folder.resolve("pgbouncer-" + extras.incrementAndGet()), server));
  }

  /** Starts another PostgreSQL server, which a test can stop without affecting the shared one. */
  public Postgres startPostgres() {
    return start(new Postgres(folder.resolve("postgres-" + extras.incrementAndGet())));
  }

  /** Starts a PostgreSQL server that has PostGIS and pgvector, which must be installed. */
  public Postgres startPostgresWithExtensions() {
    return start(new Postgres(folder.resolve("postgres-" + extras.incrementAndGet()), true));
  }

  /**
   * Builds a plugin folder from classes on this JVM's class path, and returns it.
   *
   * @param service the interface under which the plugin is registered in {@code META-INF/services}
   * @param needed every other class that the plugin loads, including its nested classes
   */
  public Path plugin(Class<?> service, Class<?> plugin, Class<?>... needed) {
    Path home = scratch();
    Unchecked.run(
        () -> {
          try (ZipOutputStream jar =
              new ZipOutputStream(Files.newOutputStream(home.resolve("plugin.jar")))) {
            jar.putNextEntry(new ZipEntry("META-INF/services/" + service.getName()));
            jar.write(plugin.getName().getBytes(UTF_8));
            for (Class<?> each : Stream.concat(Stream.of(plugin), Stream.of(needed)).toList()) {
              String file = each.getName().replace('.', '/') + ".class";
              jar.putNextEntry(new ZipEntry(file));
              try (InputStream in = each.getResourceAsStream("/" + file)) {
                in.transferTo(jar);
              }
            }
          }
        });
    return home;
  }

  /** Several threads may call this at once, provided that the broker has already been started. */
  public ConnectWorker startWorker(WorkerOptions options) {
    Path home = folder.resolve("worker-" + workers.incrementAndGet());
    return start(new ConnectWorker(home, broker(), options));
  }

  /** Unzips an archive into a folder that is deleted when the stack closes. */
  public Path unpack(Path archive) {
    Path into = folder.resolve(archive.getFileName());
    Folders.unzip(archive, into);
    return into;
  }

  private <S extends ServerProcess> S start(S server) {
    servers.push(server);
    server.start();
    return server;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      for (ServerProcess server : servers) {
        // PostgreSQL is stopped gracefully, because killing it leaks shared memory. The other
        // servers leak nothing, and killing them is much faster.
        if (server instanceof Postgres) {
          server.stop();
        } else {
          server.kill();
        }
      }
      Folders.delete(folder);
    }
  }
}
