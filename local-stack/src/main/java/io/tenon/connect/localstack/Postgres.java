package io.tenon.connect.localstack;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A PostgreSQL server with passwords, {@code fsync} and logical decoding on. */
public final class Postgres extends Server {
  public static final String USER = "postgres";
  public static final String PASSWORD = "local-stack-password";

  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private final int port = Loopback.freePort();
  private final Path programs;
  private final Path data;

  Postgres(Path folder) {
    super(folder);
    programs = PostgresPrograms.find(folder);
    data = folder.resolve("data");
    Path password = Unchecked.call(() -> Files.writeString(folder.resolve("password"), PASSWORD));
    if (ROOT) {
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

  public String host() {
    return Loopback.HOST;
  }

  public int port() {
    return port;
  }

  /** Creates a database and returns a client of it, which the caller closes. */
  public Database createDatabase(String name) {
    try (Database admin = database("postgres")) {
      admin.execute("CREATE DATABASE " + name);
    }
    return database(name);
  }

  public Database database(String name) {
    return new Database(port, name);
  }

  @Override
  List<String> command() {
    return program(
        "postgres",
        "-D",
        data.toString(),
        "--port=" + port,
        "--listen_addresses=" + Loopback.HOST,
        "--unix_socket_directories=",
        "--wal_level=logical");
  }

  @Override
  boolean isReady() {
    try (Database admin = database("postgres")) {
      return admin.isUp();
    }
  }

  /** A fast shutdown. SIGTERM would wait for every client to leave. */
  @Override
  void requestStop(Process running) {
    // Its status is not checked: after Ctrl-C the server may have gone already.
    Unchecked.call(
        () ->
            new ProcessBuilder(program("pg_ctl", "kill", "INT", Long.toString(running.pid())))
                .directory(folder().toFile())
                .start()
                .waitFor());
  }

  private List<String> program(String name, String... arguments) {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      // PostgreSQL refuses root. Unlike su, setpriv leaves no process between us and the server.
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    command.add(programs.resolve(name).toString());
    command.addAll(List.of(arguments));
    return command;
  }
}
