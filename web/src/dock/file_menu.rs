//! The menu that adds, renames, downloads and removes files, and the form that asks for a name.

use leptos::ev::KeyboardEvent;
use leptos::html::Input;
use leptos::prelude::*;
use setpoint_viewmodel::files;

use crate::dialogs::Dialog;
use crate::files::download;
use crate::menu::{item, menu};
use crate::ui::Ui;

const MENU: &str = "files-menu";
const DEFAULT_NAME: &str = "manifest.yaml";

/// What a name is being asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    NewFile,
    Rename,
    /// The pasted text is to be copied into a file.
    SavePasted,
}

pub fn file_menu(ui: Ui, naming: RwSignal<Option<Naming>>) -> AnyView {
    let editor = ui.files;
    let chooser = NodeRef::<Input>::new();
    let open_chosen = move |event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        if let Some(list) = input.files() {
            editor.receive(&list);
        }
        // Clearing the input makes choosing the same file again count as a change.
        input.set_value("");
    };
    let action = |name, choose: Box<dyn Fn()>| item(MENU, name, ().into_any(), choose);
    let ask_name = move |kind| -> Box<dyn Fn()> {
        Box::new(move || {
            ui.panes.show_editor();
            naming.set(Some(kind));
        })
    };
    let save = move || {
        let name = editor.open.get_untracked().unwrap_or(DEFAULT_NAME.into());
        let name = name.rsplit('/').next().unwrap_or(&name);
        _ = download(name, &editor.buffer.text.read_untracked())
            .map_err(|reason| editor.show_error(reason));
    };
    let is_file = move || editor.open.read().is_some();
    let items = view! {
        {action("New file…", ask_name(Naming::NewFile))}
        {action("Open files…", Box::new(move || _ = chooser.get_untracked().map(|input| input.click())))}
        <div hidden=is_file>{action("Save as a file…", ask_name(Naming::SavePasted))}</div>
        <div hidden=move || !editor.has_earlier_text()>
            {action("The text before", Box::new(move || editor.load_earlier_text()))}
        </div>
        <div hidden=move || !is_file()>
            {action("Rename…", ask_name(Naming::Rename))}
            {action("Remove", Box::new(move || editor.remove()))}
        </div>
        {action("Download", Box::new(save))}
        <hr />
        {action("Export the cluster…", Box::new(move || ui.dialogs.open(Dialog::Export)))}
        {ui.editors.vim_checkbox()}
    };
    view! {
        {menu(MENU, "Files", "Files".into_any(), items.into_any())}
        <input type="file" multiple hidden=true node_ref=chooser on:change=open_chosen />
    }
    .into_any()
}

pub fn name_form(
    ui: Ui,
    kind: Naming,
    naming: RwSignal<Option<Naming>>,
    taken: Memo<Vec<String>>,
) -> AnyView {
    let editor = ui.files;
    let old_name = editor.open.get_untracked().filter(|_| kind == Naming::Rename);
    let field = NodeRef::<Input>::new();
    let first_name = old_name.clone().unwrap_or(DEFAULT_NAME.into());
    field.on_load(move |input| {
        input.set_value(&first_name);
        let stem = first_name.rsplit_once('.').map_or(first_name.as_str(), |(stem, _)| stem);
        _ = input.focus();
        _ = input.set_selection_range(0, stem.encode_utf16().count() as u32);
    });
    let close = move || {
        naming.set(None);
        editor.buffer.wants_focus.set(true);
    };
    let confirm = Callback::new(move |()| {
        let Some(input) = field.get_untracked() else { return };
        let name = input.value().trim().to_owned();
        editor.buffer.error.set(None);
        match (files::check_name(&name, &taken.read_untracked()), kind) {
            _ if old_name.as_ref() == Some(&name) => {}
            (Err(reason), _) => {
                editor.buffer.hints.set(Vec::new());
                return editor.show_error(reason);
            }
            (Ok(()), Naming::NewFile) => editor.create(name, ""),
            (Ok(()), Naming::SavePasted) => editor.create(name, &editor.pasted()),
            (Ok(()), Naming::Rename) => editor.rename(name),
        }
        close();
    });
    let on_key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            _ if event.is_composing() => return,
            "Enter" => confirm.run(()),
            "Escape" => close(),
            _ => return,
        }
        event.prevent_default();
    };
    view! {
        <div class="row file-buttons">
            <input class="grow mono" aria-label="Name of the file" autocapitalize="off" spellcheck="false" node_ref=field on:keydown=on_key />
            <button class="small" on:click=move |_| close()>"Cancel"</button>
            <button class="small primary" on:click=move |_| confirm.run(())>
                {if kind == Naming::Rename { "Rename" } else { "Create" }}
            </button>
        </div>
    }
    .into_any()
}
