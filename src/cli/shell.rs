//! `pystats-diff completions` and `pystats-diff man`.

use anyhow::Result;
use clap::{Args, Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::output;
use super::status::Outcome;

const EXAMPLES: &str = "\
Examples:
  pystats-diff completions bash > ~/.local/share/bash-completion/completions/pystats-diff
  pystats-diff completions fish > ~/.config/fish/completions/pystats-diff.fish
  pystats-diff completions zsh > FOLDER_IN_FPATH/_pystats-diff";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct CompletionsArgs {
    /// The shell that will read them
    shell: Shell,
}

pub fn completions(args: &CompletionsArgs, mut cli: Command) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "pystats-diff", &mut script);
    let script = String::from_utf8(script)?;
    let commands: Vec<&str> = cli.get_subcommands().map(Command::get_name).collect();
    // The generated scripts do not expect a first word that is either a command or a path.
    let script = match args.shell {
        Shell::Bash => bash_with_paths(&script, &commands),
        Shell::Fish => fish_with_paths(&script, &commands),
        Shell::Zsh => zsh_with_paths(&script, &commands),
        _ => script,
    };
    output::write_to(None, script.as_bytes())?;
    Ok(Outcome::Done)
}

/// An empty reply leaves paths to bash, which knows how to quote them.
fn bash_with_paths(script: &str, commands: &[&str]) -> String {
    let script = script
        // The generator spells the hyphen of our name in two ways, so no sub-command would match.
        .replace("pystats__subcmd__diff", "pystats__diff")
        .replace(r#"COMPREPLY=($(compgen -f "${cur}"))"#, "COMPREPLY=()")
        .replace("complete -F _pystats__diff ", "complete -F _pystats__diff_paths -o filenames ");
    let commands = commands.join(" ");
    format!(
        r#"{script}
_pystats__diff_paths() {{
    _pystats__diff "$@"
    if [[ $2 == -* ]]; then
        return 0
    elif [[ $COMP_CWORD -eq 1 ]]; then
        COMPREPLY=($(compgen -W "{commands}" -- "$2"))
        local IFS=$'\n'
        [[ ${{#COMPREPLY[@]}} -eq 0 ]] || COMPREPLY+=($(compgen -f -- "$2"))
    elif [[ $3 != completions && $3 != help && ( $3 != -* || ${{COMPREPLY[0]}} == -* ) ]]; then
        COMPREPLY=()
    fi
}}
"#
    )
}

/// Keeps the flags of a comparison on offer after its first path.
fn fish_with_paths(script: &str, commands: &[&str]) -> String {
    let is_comparison = format!("not __fish_pystats_diff_using_subcommand {}", commands.join(" "));
    // The generator leaves out the values of positional arguments.
    let shells = Shell::value_variants().iter().map(Shell::to_string).collect::<Vec<_>>().join(" ");
    let condition = "__fish_pystats_diff_using_subcommand completions";
    let script = format!("{script}complete -c pystats-diff -n '{condition}' -f -a '{shells}'\n");
    ["-s", "-l"].iter().fold(script, |script, flag| {
        script.replace(
            &format!("\"__fish_pystats_diff_needs_command\" {flag} "),
            &format!("\"{is_comparison}\" {flag} "),
        )
    })
}

/// Lets the first word decide what the others are.
fn zsh_with_paths(script: &str, commands: &[&str]) -> String {
    const LOCALS: &str = "    local context curcontext=\"$curcontext\" state line\n";
    const REST: &str = "\"*::: :->pystats-diff\" \\\n";
    let Some((before, after)) = script.split_once(REST) else { return script.to_owned() };
    let flags = before.rsplit_once("'::inputs").map_or(before, |(flags, _)| flags);
    let choice = format!(
        r#"{LOCALS}    local -a positions
    if (( CURRENT == 2 )); then
        positions=(': : _alternative "commands: :_pystats-diff_commands" "files:input:_files"')
    elif [[ $words[2] == ({}) ]]; then
        positions=(':command:' '*::: :->pystats-diff')
    else
        positions=('*:input:_files')
    fi
"#,
        commands.join("|")
    );
    let flags = flags.replacen(LOCALS, &choice, 1);
    [&flags, "\"${positions[@]}\" \\\n", &after.replace("$line[2]", "$line[1]")].concat()
}

/// One page for the command and all its sub-commands.
pub fn man(cli: Command) -> Result<Outcome> {
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    let manual = Man::new(cli.clone()).title("PYSTATS-DIFF");
    let mut page = Vec::new();
    manual.render_title(&mut page)?;
    // A hyphen added to a flag or a key would read as part of it.
    Roff::new().control("nh", []).control("ad", ["l"]).to_writer(&mut page)?;
    manual.render_name_section(&mut page)?;
    page.extend(describe(cli.clone(), "SH")?.bytes());
    for command in cli.get_subcommands().filter(|command| !command.is_hide_set()) {
        let title = format!("PYSTATS-DIFF {}", command.get_name().to_uppercase());
        Roff::new().control("SH", [title.as_str()]).to_writer(&mut page)?;
        page.extend(describe(command.clone(), "SS")?.bytes());
    }
    output::write_to(None, &page)?;
    Ok(Outcome::Done)
}

/// The sections on one command, each under this `heading` request.
fn describe(mut command: Command, heading: &str) -> Result<String> {
    let mut part = Vec::new();
    let usage = command.render_usage().to_string();
    verbatim("SYNOPSIS", usage.trim_start_matches("Usage:").lines().map(str::trim))
        .to_writer(&mut part)?;
    let manual = Man::new(command.clone());
    manual.render_description_section(&mut part)?;
    manual.render_options_section(&mut part)?;
    if let Some(help) = command.get_after_long_help().or(command.get_after_help()) {
        let help = help.to_string();
        let lines = help.lines().filter(|line| !matches!(*line, "Example:" | "Examples:"));
        verbatim("EXAMPLES", lines.map(|line| line.strip_prefix("  ").unwrap_or(line)))
            .to_writer(&mut part)?;
    }
    Ok(String::from_utf8(part)?.replace("\n.SH ", &format!("\n.{heading} ")))
}

/// A section whose lines are not refilled, so that they can be pasted into a shell.
fn verbatim<'a>(title: &str, lines: impl Iterator<Item = &'a str>) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", [title]).control("nf", []);
    lines.for_each(|line| _ = roff.text([roman(line)]));
    roff.control("fi", []);
    roff
}
