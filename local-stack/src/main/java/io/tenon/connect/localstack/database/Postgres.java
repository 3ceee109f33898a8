package io.tenon.connect.localstack.database;

import io.tenon.connect.localstack.process.Commands;
import io.tenon.connect.localstack.process.Loopback;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A PostgreSQL server with passwords, {@code fsync} and logical decoding on. */
public final class Postgres extends DatabaseServer {
  public static final String USER = "postgres";

  private final Path programs;
  private final Path data;

  public Postgres(Path folder) {
    this(folder, false);
  }

  /** With {@code extensions}, the server is a build that has PostGIS and pgvector. */
  public Postgres(Path folder, boolean extensions) {
    super(folder);
    programs = extensions ? PostgresBinaries.withExtensions() : PostgresBinaries.find(folder);
    data = folder.resolve("data");
    Path password = Unchecked.call(() -> Files.writeString(folder.resolve("password"), PASSWORD));
    if (Commands.ROOT) {
      Commands.run(folder, List.of("chown", "-R", "nobody", folder.toString()));
    }
    Commands.run(
        folder,
        program(
            "initdb",
            "--pgdata=" + data,
            "--username=" + USER,
            "--pwfile=" + password,
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync"));
  }

  @Override
  public Database database(String name) {
    return new Database(
        name,
        port(),
        port -> "jdbc:postgresql://" + host() + ":" + port + "/" + name,
        "",
        USER,
        "SET TIME ZONE 'UTC'");
  }

  @Override
  Database administration() {
    return database("postgres");
  }

  @Override
  protected List<String> command() {
    return program(
        "postgres",
        "-D",
        data.toString(),
        "--port=" + port(),
        "--listen_addresses=" + Loopback.HOST,
        "--unix_socket_directories=",
        // Each test of Debezium leaves its slot behind on the shared server.
        "--max_replication_slots=32",
        "--wal_level=logical");
  }

  /** Requests a fast shutdown. SIGTERM would wait for every client to disconnect. */
  @Override
  protected void requestStop(Process running) {
    // The exit status is not checked, because after Ctrl-C the server may have exited already.
    Unchecked.call(
        () ->
            new ProcessBuilder(program("pg_ctl", "kill", "INT", Long.toString(running.pid())))
                .directory(folder().toFile())
                .start()
                .waitFor());
  }

  private List<String> program(String name, String... arguments) {
    return Commands.unprivileged(
        Stream.concat(Stream.of(programs.resolve(name).toString()), Stream.of(arguments)).toList());
  }
}
